import pytest

from tests.postgres import database_url, postgres
from tests.why.conftest import make_stage, stage, unpaced

__all__ = ["database_url", "make_stage", "postgres", "stage", "unpaced"]


@pytest.fixture
def make_world(make_world, unpaced):
    """These tests need the memory, which `World` turns off."""
    return lambda ci=None, **options: make_world(ci={"remember_days": 90} | (ci or {}), **options)
