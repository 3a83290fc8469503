import gc

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

from checkout import Checkout
from support import APIS
from toolresult import to_messages

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The frameworks and SDKs hold millions of objects, which the garbage collector would walk again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(scope="session", autouse=True)
def _scratch_cache(tmp_path_factory):
    """The tests leave the user's cache folder alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.fixture(params=APIS)
def api(request):
    return request.param


@pytest.fixture
def send(api):
    from conversations import checked  # It loads the SDKs of all vendors.

    return lambda result, **options: checked(api, to_messages(api, [("c1", "f", result)], **options))


@pytest.fixture
def decodes(monkeypatch):
    """Grows by one whenever Pillow opens a picture."""
    opened, original = [], Image.open
    monkeypatch.setattr(Image, "open", lambda *given, **named: opened.append(1) or original(*given, **named))
    return opened
