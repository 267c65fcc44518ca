"""xigua's learners as scikit-learn estimators, under scikit-learn's names.

They take matrices, and data frames with text, dates and missing cells, which need no encoding.
After `fit`, `model_` is a `xigua.Model`, which explains and saves. `n_jobs` is the number of threads,
by default one for each core, and changes no result. `random_state` is 0 by default.
"""

from ._estimators import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    BlendClassifier,
    BlendRegressor,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    GeneralizedLinearRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    LinearRegression,
    LogisticRegression,
    RandomForestClassifier,
    RandomForestRegressor,
)

__all__ = [
    "AdaBoostClassifier",
    "AdaBoostRegressor",
    "BlendClassifier",
    "BlendRegressor",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "GeneralizedLinearRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "LinearRegression",
    "LogisticRegression",
    "RandomForestClassifier",
    "RandomForestRegressor",
]
