import numpy as np
import polars as pl
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.multiclass import OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import xigua


@pytest.fixture
def numbers(complete):
    return complete.select_dtypes("number").drop(columns="year")


@pytest.mark.parametrize("final", [LogisticRegression(), LinearSVC()])
def test_a_rival_scores_what_cross_val_score_gives(complete, numbers, final):
    rival, folds = make_pipeline(StandardScaler(), final), np.arange(len(complete)) % 4
    data = numbers.assign(sex=complete.sex, fold=folds, id=range(1, len(complete) + 1))
    result = xigua.compare(data, "sex", learners=["baseline", rival], fold_column="fold")
    theirs = cross_val_score(
        rival, numbers, complete.sex, cv=PredefinedSplit(folds), scoring="roc_auc"
    )
    assert result.winner == type(final).__name__
    assert result.leaderboard.auc[0] == pytest.approx(theirs.mean())
    assert (
        result.rival.predict(numbers) == rival.fit(numbers, complete.sex).predict(numbers)
    ).all()
    assert result.model.learner == "baseline"


@pytest.mark.parametrize(
    "options",
    [{}, {"weight": "w"}, {"protocol": "bootstrap", "repeats": 5}, {"sample": 100}, {"time": "w"}],
)
def test_a_rival_gets_the_rows_and_weights_of_xiguas_own_learner(numbers, options):
    data = numbers.assign(w=np.random.default_rng(0).uniform(0.1, 3, len(numbers)))
    data.loc[::7, "body_mass_g"] = np.nan
    for frame in [data.set_axis(data.index[::-1]), pl.from_pandas(data)]:
        rivals = {"theirs": LinearRegression()}
        result = xigua.compare(
            frame, "body_mass_g", learners="least-squares", rivals=rivals, **options
        )
        ours, theirs = result.leaderboard["mse"]
        assert ours == pytest.approx(theirs, rel=1e-9)


def test_a_rival_is_kept_in_the_run_folder(numbers, tmp_path, command):
    options = {"learners": ["least-squares"], "repeats": 1, "out": tmp_path / "run"}
    result = xigua.compare(numbers, "body_mass_g", rivals=DummyRegressor(), **options)
    assert result.rival is None
    assert "DummyRegressor" in command("report", "run")


def test_rivals_that_cannot_be_judged_are_refused(complete, numbers):
    labels_only = OutputCodeClassifier(LogisticRegression())
    for rivals, message in [
        (labels_only, "gives no probabilities"),
        ({"tree": LogisticRegression()}, "both a learner and a rival"),
        ([LinearSVC(), LinearSVC()], "two rivals"),
        (LinearRegression(), "does not predict classes"),
        (LinearSVC, "must be a scikit-learn estimator"),
    ]:
        with pytest.raises(xigua.InputError, match=message):
            xigua.compare(numbers, complete.sex, learners=["tree"], rivals=rivals)
    with pytest.raises(xigua.InputError, match="gives no probabilities"):
        xigua.compare(numbers, complete.sex, learners=[LinearSVC()], metrics="log-loss")


def test_a_rivals_own_error_says_where_it_arose(complete):
    with pytest.raises(ValueError, match="could not convert") as caught:
        xigua.compare(complete, "sex", learners=[LogisticRegression()])
    assert "rival 'LogisticRegression', on split 0" in caught.value.__notes__[0]


def test_a_search_gets_the_weights_and_a_column_without_a_name(numbers):
    data = numbers.rename(columns={"flipper_length_mm": ""}).assign(
        w=np.linspace(0.1, 3, len(numbers))
    )
    search = GridSearchCV(LinearRegression(), {"fit_intercept": [True]}, cv=2)
    result = xigua.compare(
        data, "body_mass_g", learners=["least-squares", search], weight="w", repeats=1
    )
    ours, theirs = result.leaderboard["mse"]
    assert ours == pytest.approx(theirs, rel=1e-9)
