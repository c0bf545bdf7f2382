import pytest

from bench.problems.folders import write_folder
from bench.problems.problem import Example
from unwritten.io.read import read_examples


@pytest.fixture
def examples_of(tmp_path_factory):
    """Pairs of a problem and a solution, written as a folder and read back."""

    def read(drawn):
        folder = tmp_path_factory.mktemp("examples")
        write_folder(folder, [Example(f"e{number}", *pair) for number, pair in enumerate(drawn)])
        return read_examples([folder])

    return read
