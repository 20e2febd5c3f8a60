import gc

import pytest


@pytest.fixture
def no_collector_pauses():
    """Late in the suite a full collection can take longer than the work that a test expects before its deadline."""
    gc.disable()
    yield
    gc.enable()
