"""Each estimator's parameters, and the keys of a plan that they set."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from .._errors import InputError
from ._base import Classifier, Estimator, HasCoefficients, HasImportances, Regressor, setting


@dataclass(kw_only=True, eq=False, repr=False)
class _Blend(Estimator):
    _kind = "blend"

    effort: Literal["quick", "standard", "best"] = "standard"
    metric: str | None = None


class BlendClassifier(Classifier, _Blend):
    """A weighted mean of boosters, a forest and smooth models, which needs no tuning.

    Args:
        effort: How many members and inner folds it gets.
        metric: What its weights are chosen by; by default the log loss.
    """


class BlendRegressor(Regressor, _Blend):
    """`BlendClassifier` for numbers. Its `metric` is "mse" by default, and may be "mae"."""


@dataclass(kw_only=True, eq=False, repr=False)
class _Boosting(HasImportances):
    _kind = "gradient-boosting"

    n_estimators: int = setting("rounds", 100)
    learning_rate: float = 0.1
    max_depth: int = 6
    max_leaf_nodes: int | None = setting("max_leaves")
    min_samples_leaf: int | None = setting("min_leaf")
    min_child_weight: float = 1.0
    reg_lambda: float = setting("l2", 1.0)
    gamma: float = setting("min_gain", 0.0)
    subsample: float = setting("row_fraction", 1.0)
    colsample_bytree: float = setting("column_fraction", 1.0)
    colsample_bynode: float = setting("node_column_fraction", 1.0)
    random_thresholds: bool = False
    n_iter_no_change: int | None = setting("early_stopping")
    validation_fraction: float = 0.1
    refit_leaves: bool = False


class GradientBoostingClassifier(Classifier, _Boosting):
    """Gradient-boosted trees, fitted as XGBoost fits them.

    Args:
        n_estimators: The most rounds.
        learning_rate: The share of each tree's step that is taken.
        max_depth: The most tests on a path.
        max_leaf_nodes: The most leaves of a tree.
        min_samples_leaf: The fewest rows in a leaf.
        min_child_weight: The least sum of second derivatives in a leaf.
        reg_lambda: The L2 penalty on leaves.
        gamma: The least gain of a split.
        subsample: The share of rows drawn for each round.
        colsample_bytree: The share of columns drawn for each tree.
        colsample_bynode: The share of those drawn for each node.
        random_thresholds: Whether each column offers one random cut, and not its best.
        n_iter_no_change: Stops after so many rounds without a better validation loss.
        validation_fraction: The share of rows held back for that.
        refit_leaves: Whether the leaves then get their values from all rows.
    """


@dataclass(kw_only=True, eq=False, repr=False)
class GradientBoostingRegressor(Regressor, _Boosting):
    """`GradientBoostingClassifier` for numbers, with two more parameters.

    Args:
        loss: What it minimises.
        quantile: What the quantile loss predicts; 0.5 by default.
    """

    loss: Literal["squared", "absolute", "huber", "poisson", "quantile"] = "squared"
    quantile: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class _Trees(HasImportances):
    criterion: str | None = None
    max_depth: int | None = None
    min_samples_leaf: int | None = setting("min_leaf")
    max_features: int | float | Literal["sqrt", "log2"] | None = setting("features")

    def _learner(self) -> dict[str, Any]:
        columns, given = self.n_features_in_, self.max_features
        counts = {"sqrt": math.sqrt(columns), "log2": math.log2(columns)}
        count = given * columns if isinstance(given, float) else counts.get(str(given))
        return super()._learner() | ({} if count is None else {"features": max(int(count), 1)})


@dataclass(kw_only=True, eq=False, repr=False)
class _Tree(_Trees):
    _kind = "tree"

    min_impurity_decrease: float = setting("min_gain", 0.0)
    prune: Literal["none", "cost-complexity", "reduced-error"] = "none"
    ccp_alpha: float | None = setting("alpha")

    def _learner(self) -> dict[str, Any]:
        asks_to_prune = self.ccp_alpha is not None and self.prune == "none"
        return super()._learner() | ({"prune": "cost-complexity"} if asks_to_prune else {})


class DecisionTreeClassifier(Classifier, _Tree):
    """One tree, with exact thresholds. `model_.summary()` prints its rules.

    Args:
        criterion: "gini" by default, or "entropy" or "error".
        max_depth: The most tests on a path.
        min_samples_leaf: The fewest rows in a leaf; 1 by default.
        max_features: The number or the share of columns that each node draws; by default all.
        min_impurity_decrease: The least fall in the tree's impurity that a split must bring.
        prune: How it is cut back.
        ccp_alpha: The price of a leaf. Cost-complexity pruning cross-validates it by default.
    """


class DecisionTreeRegressor(Regressor, _Tree):
    """`DecisionTreeClassifier` for numbers, by the squared error."""


@dataclass(kw_only=True, eq=False, repr=False)
class _Forest(_Trees):
    _kind = "random-forest"

    n_estimators: int = setting("trees", 100)
    random_thresholds: bool = False


class RandomForestClassifier(Classifier, _Forest):
    """Trees on bootstrap samples, with fresh columns at each node.

    Args:
        n_estimators: The number of trees.
        criterion: "gini" by default, or "entropy" or "error".
        max_depth: The most tests on a path.
        min_samples_leaf: The fewest rows in a leaf; 1 by default.
        max_features: The number or the share of columns that each node draws; by default the root of their number.
        random_thresholds: Whether the trees are extremely randomised.
    """


class RandomForestRegressor(Regressor, _Forest):
    """`RandomForestClassifier` for numbers: 5 rows in a leaf and a third of the columns by default."""


@dataclass(kw_only=True, eq=False, repr=False)
class _AdaBoost(HasImportances):
    _kind = "adaboost"

    n_estimators: int = setting("rounds", 100)
    learning_rate: float = 1.0
    max_depth: int = 1

    def _learner(self) -> dict[str, Any]:
        keys = super()._learner()
        return {"base": {"kind": "tree", "max_depth": keys.pop("max_depth")}} | keys


class AdaBoostClassifier(Classifier, _AdaBoost):
    """AdaBoost on trees, and SAMME for more than two classes.

    Args:
        n_estimators: The most trees.
        learning_rate: Multiplies each tree's vote.
        max_depth: The depth of each tree.
    """


@dataclass(kw_only=True, eq=False, repr=False)
class AdaBoostRegressor(Regressor, _AdaBoost):
    """AdaBoost.R2: `AdaBoostClassifier` for numbers, with trees of depth 3 and a `loss`."""

    max_depth: int = 3
    loss: Literal["linear", "square", "exponential"] = "linear"


@dataclass(kw_only=True, eq=False, repr=False)
class LinearRegression(Regressor, HasCoefficients):
    """Least squares, or ridge regression on standardised columns.

    Args:
        alpha: The L2 penalty, as in scikit-learn's `Ridge` after `StandardScaler`.
        fit_intercept: Whether it has an intercept.
    """

    _kind = "least-squares"

    alpha: float = setting("l2", 0.0)
    fit_intercept: bool = setting("intercept", True)


@dataclass(kw_only=True, eq=False, repr=False)
class LogisticRegression(Classifier, HasCoefficients):
    """Logistic or softmax regression on standardised columns, by Newton steps.

    Args:
        C: One over the L2 penalty, as in scikit-learn after `StandardScaler`. Infinity gives none.
    """

    _kind = "logistic"

    C: float = setting("l2", 1.0)

    def _learner(self) -> dict[str, Any]:
        if not isinstance(self.C, Real) or not self.C > 0:
            raise InputError(f"`C` must be a number above 0, not {self.C!r}")
        return super()._learner() | {"l2": 1 / self.C}


@dataclass(kw_only=True, eq=False, repr=False)
class GeneralizedLinearRegressor(Regressor, HasCoefficients):
    """A generalised linear model, such as Poisson regression.

    Args:
        family: The target's distribution.
        link: "identity", "log" or "inverse"; by default the first for "gaussian", else "log".
        l2: The penalty. scikit-learn's `PoissonRegressor` has `alpha = l2 / rows`.
    """

    _kind = "glm"

    family: Literal["gaussian", "poisson", "gamma"] = "gaussian"
    link: str | None = None
    l2: float = 0.0
