import pytest
from PIL import Image

from conversations import checked
from support import APIS
from toolresult import to_messages


@pytest.fixture(params=APIS)
def api(request):
    return request.param


@pytest.fixture
def send(api):
    return lambda result, **options: checked(api, to_messages(api, [("c1", "f", result)], **options))


@pytest.fixture
def decodes(monkeypatch):
    """Grows by one whenever Pillow opens a picture."""
    opened, original = [], Image.open
    monkeypatch.setattr(Image, "open", lambda *given, **named: opened.append(1) or original(*given, **named))
    return opened
