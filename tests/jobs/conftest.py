import pytest

from .desk import Desk


@pytest.fixture
def desk(potka):
    return Desk(potka)
