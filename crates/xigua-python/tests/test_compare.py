import io
import pickle
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

import xigua

FEW = {"learners": ["baseline", "logistic", "tree"], "folds": 3, "repeats": 2}
FLAGS = ["--learners", "baseline,logistic,tree", "--folds", 3, "--repeats", 2]


@pytest.fixture
def typed(penguins):
    rows = np.arange(len(penguins))
    return penguins.assign(
        island=pd.Categorical(penguins.island, ["Torgersen", "Dream", "Biscoe"], ordered=True),
        species=penguins.species.astype("category"),
        seen=pd.Timestamp("2024-01-01 06:00") + pd.to_timedelta(rows * 37 % 300, "D"),
        dive=pd.to_timedelta(rows * 13 % 200, "s"),
        is_banded=rows % 3 == 0,
        nest=np.array(["01100", "1100", "7"])[rows % 3],
    )


@pytest.mark.parametrize("library", ["pandas", "pandas-alone", "polars", "pyarrow"])
def test_a_frame_and_its_parquet_file_give_the_same_bytes(
    typed, library, tmp_path, command, monkeypatch
):
    frame = typed.sample(frac=1, random_state=0) if library == "pandas" else typed
    if library == "polars":
        frame = pl.from_pandas(frame)
        frame.write_parquet(tmp_path / "birds.parquet")
    else:
        frame.to_parquet(tmp_path / "birds.parquet")
    if library == "pyarrow":
        frame = pa.Table.from_pandas(frame)
    if library == "pandas-alone":
        monkeypatch.setattr("importlib.util.find_spec", lambda name: None)

    xigua.compare(frame, target="sex", out=tmp_path / "frame", **FEW)
    command("experiment", "birds.parquet", "--target", "sex", "--out", "file", *FLAGS)
    for name in ["result.json", "model.json"]:
        assert (tmp_path / "frame" / name).read_bytes() == (tmp_path / "file" / name).read_bytes()


def test_the_leaderboard_is_the_mean_of_scikit_learns_scores_of_the_predictions(penguins):
    result = xigua.compare(penguins, target="sex", **FEW)
    tested = result.predictions
    assert (penguins.sex[tested.row].to_numpy() == tested.truth).all()
    by_split = tested.groupby(["learner", "split"]).apply(
        lambda part: roc_auc_score(part.truth == "male", part.p_male)
    )
    board = result.leaderboard.set_index("learner")
    assert board.auc.to_dict() == pytest.approx(by_split.groupby("learner").mean().to_dict())
    assert list(board.verdict) == ["leader", "worse", "worse"]
    assert (result.winner, result.metric, result.lead) == ("logistic", "auc", "real")
    assert result.interval[0] < result.expected <= board.auc.iloc[0] < result.interval[1]


def test_predictions_are_those_that_the_command_exports(penguins, tmp_path, command):
    result = xigua.compare(penguins, target="species", out=tmp_path / "run", **FEW)
    text = io.StringIO(command("export", "run", "predictions"))
    pd.testing.assert_frame_equal(result.predictions, pd.read_csv(text))


def test_frames_come_back_in_the_library_of_the_data(penguins):
    for data, kind in [(pl.from_pandas(penguins), pl.DataFrame), (pa.table(penguins), pa.Table)]:
        result = xigua.compare(data, target="sex", **FEW)
        assert isinstance(result.leaderboard, kind)
        assert isinstance(result.predictions, kind)


def test_a_target_may_be_given_by_its_values(complete):
    numbers = complete.select_dtypes("number")
    by_name = xigua.compare(numbers.assign(sex=complete.sex), target="sex", **FEW).expected
    columns = {key: list(column) for key, column in numbers.items()}
    for data in [numbers, numbers.to_numpy(), pl.from_pandas(numbers), columns]:
        assert xigua.compare(data, complete.sex, **FEW).expected == by_name
    with pytest.raises(xigua.InputError, match="333 rows, but the target has 332"):
        xigua.compare(numbers, complete.sex[1:], **FEW)
    with pytest.raises(xigua.InputError, match="has a column 'sex' too"):
        xigua.compare(complete, complete.sex, **FEW)


@pytest.mark.parametrize(
    "values", [[False, True], [0, 1], ["0", "1"], [0.5, 2.0], ["10", "9"], [" a", " b"]]
)
def test_classes_come_back_as_they_were_given(complete, values):
    y = np.array(values)[(complete.sex == "male").astype(int)]
    result = xigua.compare(complete.assign(sex=y), target="sex", **FEW)
    assert (result.model.predict(complete) == y).mean() > 0.85


def test_a_run_folder_is_resumed_and_its_plan_runs_again(penguins, tmp_path):
    first = xigua.compare(penguins, target="sex", out=tmp_path, **FEW)
    fits = {path: path.stat().st_mtime_ns for path in tmp_path.glob("store/fits-*")}
    again = xigua.compare(penguins, plan=tmp_path / "plan.toml", out=tmp_path)
    assert again.findings == first.findings
    assert len(fits) == 3
    assert fits == {path: path.stat().st_mtime_ns for path in fits}


def test_learners_take_settings_and_a_test_frame_is_scored(complete):
    stump = {"name": "stump", "kind": "tree", "max_depth": 1}
    tuned = {"kind": "logistic", "tune": {"l2": np.array([0.1, 10])}}
    train, test = complete[::2], complete[1::2]
    result = xigua.compare(
        train, "sex", learners=[stump, tuned], test=test, repeats=1, by="species"
    )
    assert result.findings["ranking"] == ["logistic", "stump"]
    accuracy = (result.model.predict(test) == test.sex).mean()
    assert result.findings["test"]["metrics"]["accuracy"] == pytest.approx(accuracy)
    assert len(result.findings["segments"]) == 3


def test_a_leak_is_a_warning_at_the_callers_line(complete):
    with pytest.warns(xigua.XiguaWarning, match="is_male") as caught:
        xigua.compare(complete.assign(is_male=complete.sex == "male"), target="sex", **FEW)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "year"}, 'give task="classification" or task="regression"'),
        ({"target": "sx"}, "sx"),
        ({"folds": "ten"}, "`folds` must be a whole number"),
        ({"effort": "fast"}, "`effort` is refused: unknown value `fast`"),
        ({"learners": [{"kind": "tree", "depth": 2}]}, "the nearest is `max_depth`"),
        ({"margin": float("nan")}, "NaN"),
        ({"threads": 0}, "`threads`"),
    ],
)
def test_errors_name_arguments(penguins, arguments, message):
    with pytest.raises(xigua.InputError, match=message) as caught:
        xigua.compare(penguins, **{"target": "sex", **arguments})
    assert "--" not in str(caught.value)


def test_an_unknown_keyword_is_a_type_error_that_names_the_nearest(penguins):
    with pytest.raises(TypeError, match=r"'metric'.*'metrics'"):
        xigua.compare(penguins, "sex", metric="auc")


def test_an_absent_file_is_not_found(tmp_path):
    with pytest.raises(FileNotFoundError):
        xigua.compare(tmp_path / "absent.csv", target="y")
    with pytest.raises(FileNotFoundError):
        xigua.load(tmp_path / "absent.json")


def test_a_result_prints_displays_and_pickles(complete):
    odd = complete.rename(columns={"island": '"><script>'})
    result = xigua.compare(odd, target="sex", effort="quick", ship="blend")
    assert "Ship        blend" in str(result)
    assert "--" not in str(result)
    assert result._repr_html_().count("<") == 2
    copy = pickle.loads(pickle.dumps(result))
    pd.testing.assert_frame_equal(copy.leaderboard, result.leaderboard)
    assert (copy.model.predict_proba(odd) == result.model.predict_proba(odd)).all()


def test_progress_is_shown_only_if_wanted(penguins, capsys):
    slow = {"learners": [{"kind": "random-forest", "trees": 1000}], "repeats": 3}
    xigua.compare(penguins, target="species", progress=True, **slow)
    assert "of 30 fits" in capsys.readouterr().err
    assert not sys.stderr.isatty()
    xigua.compare(penguins, target="species", **FEW)
    assert capsys.readouterr().err == ""


def test_intervals_and_periods_are_features(complete):
    months = pd.period_range("2000-01", periods=len(complete), freq="M")
    data = pd.DataFrame(
        {"size": pd.cut(complete.body_mass_g, 5), "month": months, "sex": complete.sex}
    )
    model = xigua.compare(data, "sex", learners=["logistic"], repeats=1, scenarios=False).model
    assert model.features == ["size", "month"]
    dated = data.assign(size=data["size"].astype(str), month=months.strftime("%Y-%m-01"))
    assert (model.predict_proba(dated) == model.predict_proba(data)).all()


def test_a_target_in_another_order_is_refused(complete):
    with pytest.raises(xigua.InputError, match="another order"):
        xigua.compare(complete.drop(columns="sex"), complete.sex.sort_values())
