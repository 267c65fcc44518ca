import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

REPOSITORY = Path(__file__).parents[3]


@pytest.fixture
def penguins():
    return pd.read_csv(REPOSITORY / "crates/xigua-io/data/penguins.csv")


@pytest.fixture
def complete(penguins):
    return penguins.dropna().reset_index(drop=True)


@pytest.fixture
def command(tmp_path):
    """Runs the package's own command in the test's folder, and gives what it printed."""

    def run(*args):
        line = [sys.executable, "-m", "xigua", *map(str, args)]
        return subprocess.run(line, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    return run
