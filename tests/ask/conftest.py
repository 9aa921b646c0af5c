import pytest
from scripted import Server


@pytest.fixture
def server():
    with Server() as server:
        yield server
