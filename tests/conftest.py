import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of public instances, which is not part of the project."""
    if not DATA.is_dir():
        pytest.skip("the public instances are not in ../shared/data")
    return DATA


@pytest.fixture(autouse=True)
def ctrl_c_as_in_a_terminal():
    """A process that was started in the background ignores it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that compile the same kernels go to the same process, so that no kernel is compiled twice at once."""
    for item in items:
        problem = item.callspec.params.get("problem") if item.path.name == "test_every_pair.py" else None
        item.add_marker(pytest.mark.xdist_group(getattr(problem, "__name__", problem) or item.path.stem))
