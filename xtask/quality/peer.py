"""Fits one peer with its defaults. It prints the seconds, and then its predictions as CSV.

With `serving`, it prints the seconds that the fitted model takes for the test rows, and for one.

Usage: peer.py catboost|autogluon TRAIN TEST CLASSES [serving]
"""

import contextlib
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable

import pandas as pd

TARGET = "y"
AUTOGLUON_SECONDS = 120

Predict = Callable[[pd.DataFrame], pd.DataFrame]
Entrant = Callable[[pd.DataFrame, int, str], Predict]


def text_columns(rows: pd.DataFrame) -> list[str]:
    return list(rows.select_dtypes(exclude=["number", "bool"]))


def filled(rows: pd.DataFrame, text: list[str]) -> pd.DataFrame:
    """CatBoost refuses a missing category."""
    return rows.astype(dict.fromkeys(text, str)).fillna(dict.fromkeys(text, "nan"))


def catboost() -> Entrant:
    from catboost import CatBoostClassifier, CatBoostRegressor

    def fit(train: pd.DataFrame, classes: int, _folder: str) -> Predict:
        x = train.drop(columns=TARGET)
        text = text_columns(x)
        kind = CatBoostClassifier if classes else CatBoostRegressor
        model = kind(verbose=False, allow_writing_files=False, cat_features=text)
        model.fit(filled(x, text), train[TARGET])

        def predict(rows: pd.DataFrame) -> pd.DataFrame:
            if classes:
                return pd.DataFrame(model.predict_proba(filled(rows, text)), columns=model.classes_)
            return pd.DataFrame({"prediction": model.predict(filled(rows, text))})

        return predict

    return fit


def autogluon() -> Entrant:
    from autogluon.tabular import TabularPredictor

    def fit(train: pd.DataFrame, classes: int, folder: str) -> Predict:
        known = {0: ("regression", "rmse"), 2: ("binary", "roc_auc")}
        problem, metric = known.get(classes, ("multiclass", "log_loss"))
        model = TabularPredictor(TARGET, problem, metric, path=f"{folder}/model", verbosity=0)
        model.fit(train, presets="medium", time_limit=AUTOGLUON_SECONDS)
        # Otherwise each prediction reads its models from the disk.
        model.persist()
        if classes:
            return lambda rows: model.predict_proba(rows)
        return lambda rows: pd.DataFrame({"prediction": model.predict(rows)})

    return fit


def median_seconds(predict: Predict, rows: pd.DataFrame, repeats: int) -> float:
    return statistics.median(timeit.repeat(lambda: predict(rows), number=1, repeat=repeats))


def main() -> None:
    name, train_file, test_file, count, *serving = sys.argv[1:]
    classes, fit = int(count), {"catboost": catboost, "autogluon": autogluon}[name]()
    types = {TARGET: str} if classes else None
    train, test = (pd.read_csv(file, dtype=types) for file in (train_file, test_file))
    test = test.drop(columns=TARGET)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with contextlib.redirect_stdout(sys.stderr):
            predict = fit(train, classes, folder)
            predictions = predict(test)
        if serving:
            print(median_seconds(predict, test, 5), median_seconds(predict, test[:1], 25))
            return
        print(time.perf_counter() - start)
    predictions.add_prefix("p_" if classes else "").to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main()
