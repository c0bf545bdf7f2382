import pytest


@pytest.fixture(scope="session")
def kinds(ward):
    return ward.parent / "kinds"
