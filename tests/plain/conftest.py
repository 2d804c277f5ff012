import pytest

from tests.plain.staging import with_plain_jobs
from tests.why.conftest import unpaced

__all__ = ["unpaced"]


@pytest.fixture
def make_world(make_world, unpaced):
    return make_world


@pytest.fixture
def plain(make_world):
    """Makes a world whose repository has plain jobs: one called `check`, unless `jobs` says otherwise."""
    return lambda **options: with_plain_jobs(make_world(start=False, jobs=(), **options.pop("world", {})), **options)
