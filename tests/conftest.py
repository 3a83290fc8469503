import pytest
from hypothesis import HealthCheck, settings

from checkout import Checkout

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)
