"""Each script runs in a process of its own, which a hang cannot outlast."""

import subprocess
import sys

import pytest

SET_UP = """
import os, signal, threading, time
import numpy as np, xigua
from xigua.sklearn import BlendRegressor, GradientBoostingRegressor
x = np.random.default_rng(0).normal(size=(3000, 5))
y = x[:, 0] * x[:, 1]
endless = {"kind": "gradient-boosting", "rounds": 100_000, "learning_rate": 1e-4}
"""


def run(script):
    line = [sys.executable, "-c", SET_UP + script]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_model_predicts_and_fits_after_a_fork():
    script = """
model = BlendRegressor(effort="quick").fit(x[:300], y[:300])
many, one = model.predict(x), model.predict(x[:1])
if os.fork() == 0:
    signal.alarm(100)
    again = BlendRegressor(effort="quick").fit(x[:300], y[:300])
    same = [(model.predict(x) == many).all(), model.predict(x[:1]) == one, (again.predict(x) == many).all()]
    os._exit(0 if all(same) else 1)
print(os.wait()[1])
"""
    assert run(script) == "0"


@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading"])
def test_a_model_predicts_in_joblibs_workers(backend):
    script = f"""
from joblib import Parallel, delayed
model = GradientBoostingRegressor().fit(x, y)
parts = [x[:1], x[1:2], x[2:]]
found = Parallel(2, backend={backend!r})(delayed(model.predict)(part) for part in parts)
print((np.concatenate(found) == model.predict(x)).all())
"""
    assert run(script) == "True"


@pytest.mark.parametrize(
    "work",
    [
        "xigua.compare(x, y, learners=[endless], repeats=100)",
        "GradientBoostingRegressor(n_estimators=100_000, max_depth=12, learning_rate=1e-4).fit(x, y)",
    ],
)
def test_ctrl_c_stops_work_that_has_let_go_of_the_gil(work):
    script = f"""
threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {work}
except KeyboardInterrupt:
    print("stopped", len(GradientBoostingRegressor(n_estimators=1).fit(x, y).predict(x)))
"""
    assert run(script) == "stopped 3000"


def test_only_numpy_is_needed():
    script = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "polars", "pyarrow", "sklearn"]))
import numpy as np, xigua
x = np.random.default_rng(0).normal(size=(100, 2))
print(xigua.compare(x, x[:, 0] > x[:, 1], learners=["tree", "logistic"]).leaderboard["learner"])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == "['logistic' 'tree']\n"


def test_the_command_has_its_exit_codes():
    def exit_code(*args):
        line = [sys.executable, "-m", "xigua", *args]
        return subprocess.run(line, capture_output=True, check=False).returncode

    assert [exit_code("--version"), exit_code("inspect", "absent.csv")] == [0, 2]
