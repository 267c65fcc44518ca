import numpy as np
import pytest
from sklearn import linear_model, tree
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import xigua
import xigua.sklearn as ours

QUICK = {"n_estimators": 20, "effort": "quick"}
ESTIMATORS = [getattr(ours, name)() for name in ours.__all__]
for estimator in ESTIMATORS:
    estimator.set_params(**{key: QUICK[key] for key in QUICK.keys() & estimator.get_params()})


def exceptions(estimator):
    if type(estimator).__name__.startswith(("BlendClassifier", "RandomForest")):
        reason = "a row of weight 2 is drawn once, and two copies are drawn apart"
        return {"check_sample_weight_equivalence_on_dense_data": reason}
    return {}


@pytest.mark.filterwarnings("ignore::xigua.XiguaWarning")
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=exceptions, xfail_strict=True)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def numbers(complete):
    return complete[["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]]


@pytest.fixture
def weights(complete):
    return np.random.default_rng(0).uniform(0.2, 3, len(complete))


def test_linear_models_equal_scikit_learns(complete, numbers, weights):
    y = complete.body_mass_g
    poisson = linear_model.PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-12)
    free = linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    for own, theirs, target in [
        (ours.LinearRegression(), linear_model.LinearRegression(), y),
        (ours.GeneralizedLinearRegressor(family="poisson"), poisson, y),
        (ours.LogisticRegression(C=np.inf), free, complete.sex.map({"male": "9", "female": "10"})),
        (ours.LogisticRegression(C=np.inf), free, complete.year),
    ]:
        own.fit(numbers, target, weights)
        theirs.fit(numbers, target, weights)
        assert own.coef_ == pytest.approx(theirs.coef_, rel=1e-5)
        assert own.intercept_ == pytest.approx(theirs.intercept_, rel=1e-5)
        if hasattr(own, "predict_proba"):
            assert own.predict_proba(numbers) == pytest.approx(
                theirs.predict_proba(numbers), abs=1e-6
            )
            assert (own.predict(numbers) == theirs.predict(numbers)).all()


def test_a_tree_equals_scikit_learns(complete, numbers, weights):
    own = ours.DecisionTreeRegressor(max_depth=3).fit(numbers, complete.body_mass_g, weights)
    theirs = tree.DecisionTreeRegressor(max_depth=3).fit(numbers, complete.body_mass_g, weights)
    assert own.predict(numbers) == pytest.approx(theirs.predict(numbers))
    assert own.feature_importances_ == pytest.approx(theirs.feature_importances_)


def test_they_work_in_a_search_over_a_pipeline(complete, numbers):
    pipeline = make_pipeline(StandardScaler(), ours.GradientBoostingClassifier(n_estimators=30))
    grid = {"gradientboostingclassifier__learning_rate": np.array([1e-9, 0.2])}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss").fit(numbers, complete.species)
    assert search.best_index_ == 1


@pytest.mark.filterwarnings("ignore::xigua.XiguaWarning")
def test_a_frame_needs_no_encoding(penguins):
    rows = penguins.dropna(subset="body_mass_g").sample(frac=1, random_state=0)
    y = rows.pop("body_mass_g")
    assert cross_val_score(ours.BlendRegressor(effort="quick"), rows, y, cv=3).mean() > 0.8
    model = ours.RandomForestRegressor().fit(rows, y)
    expected = model.predict(rows)
    assert [model.predict(row)[0] for row in rows.to_dict("records")] == list(expected)
    with pytest.warns(UserWarning, match="feature names"):
        assert (model.predict(rows.to_numpy()) == expected).all()


def test_a_frames_columns_are_all_features_under_their_own_names(complete, numbers):
    counted = numbers.assign(id=numbers.index)
    y, shuffled = complete.body_mass_g + 100 * numbers.index, counted.set_axis([3, 2, 1, 0], axis=1)
    expected = ours.LinearRegression().fit(counted.to_numpy(), y).predict(counted.to_numpy())
    for frame in [counted, shuffled]:
        model = ours.LinearRegression().fit(frame, y)
        assert model.predict(frame) == pytest.approx(expected)
        assert model.model_.predict(frame) == pytest.approx(expected)


@pytest.mark.parametrize(("given", "count"), [("sqrt", 1), (0.7, 2), (1.0, 3)])
def test_max_features_takes_scikit_learns_forms(complete, numbers, given, count):
    def predicted(features):
        forest = ours.RandomForestRegressor(n_estimators=5, max_features=features)
        return forest.fit(numbers, complete.body_mass_g).predict(numbers)

    assert (predicted(given) == predicted(count)).all()


def test_a_model_of_a_matrix_is_one_that_the_command_reads(complete, numbers, tmp_path, command):
    model = ours.GradientBoostingRegressor().fit(numbers.to_numpy(), complete.body_mass_g)
    model.model_.save(tmp_path / "model.json")
    numbers.to_csv(tmp_path / "birds.csv", index=False, header=False)
    printed = command("predict", "model.json", "birds.csv").split()[1:]
    assert list(map(float, printed)) == list(model.predict(np.asfortranarray(numbers)))


@pytest.mark.parametrize(
    "estimator",
    [
        ours.GradientBoostingClassifier(subsample=2),
        ours.RandomForestClassifier(n_estimators="many"),
        ours.LogisticRegression(C=0),
        ours.DecisionTreeClassifier(random_state=-1),
    ],
    ids=repr,
)
def test_an_error_names_the_parameter(estimator, complete, numbers):
    parameter = repr(estimator).split("(")[1].split("=")[0]
    with pytest.raises(xigua.InputError, match=f"`{parameter}`"):
        estimator.fit(numbers, complete.sex)
