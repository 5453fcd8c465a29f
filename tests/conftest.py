import pytest
from hypothesis import HealthCheck, Phase, settings

import pqlattice as pq

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    phases=[Phase.explicit, Phase.generate],  # the data comes from seeds, which do not shrink
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def available(name):
    if name not in pq.backends():
        assert name != "portable", "the C extension is not installed"
        pytest.skip(f"this processor or build has no {name}")
    return name


@pytest.fixture(scope="session", params=["portable", "avx2", "avx512"])
def native(request):
    return available(request.param)


@pytest.fixture(scope="session", params=["reference", "portable", "avx2", "avx512"])
def backend(request):
    return available(request.param)
