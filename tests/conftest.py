import pytest

from sfm.spec.job import VARIANTS


@pytest.fixture(params=VARIANTS["helbing"], scope="session")
def variant(request):
    """Runs a test on every variant of `helbing`."""
    return request.param
