"""Writes housing.json: scikit-learn's RMSE by five folds of the table that the argument names."""

import json
import sys
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor

LEARNERS = {
    "least-squares": LinearRegression(),
    "tree": DecisionTreeRegressor(random_state=0),
    "random-forest": RandomForestRegressor(max_features=1 / 3, min_samples_leaf=5, random_state=0),
    "gradient-boosting": HistGradientBoostingRegressor(
        max_depth=6,
        max_leaf_nodes=None,
        min_samples_leaf=1,
        l2_regularization=1,
        early_stopping=False,
    ),
}


def main() -> None:
    table = pd.read_csv(sys.argv[1])
    y = table.pop("median_house_value")
    x = pd.get_dummies(table)
    x, folds = x.fillna(x.mean()), KFold(5, shuffle=True, random_state=0)
    errors = {}
    for name, learner in LEARNERS.items():
        scores = cross_val_score(learner, x, y, cv=folds, scoring="neg_mean_squared_error")
        errors[name] = round((-scores.mean()) ** 0.5)
    Path(__file__).with_name("housing.json").write_text(json.dumps(errors) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
