"""Writes scikit_learn.json: small lopsided problems, and scikit-learn's scores and curves."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn import metrics
from sklearn.calibration import calibration_curve

ROWS = 36
Json = dict[str, Any]


def regression(random: np.random.Generator, weights: Any) -> Json:
    truth = (1000 + 10 * random.normal(size=ROWS)).round(2)
    predicted = (truth + 4 * random.normal(size=ROWS)).round(2)
    functions = {
        "mse": metrics.mean_squared_error,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "mape": metrics.mean_absolute_percentage_error,
        "rmsle": metrics.root_mean_squared_log_error,
        "r2": metrics.r2_score,
    }
    scores = {name: f(truth, predicted, sample_weight=weights) for name, f in functions.items()}
    return {"classes": None, "truth": truth, "predicted": predicted, "scores": scores}


def classification(random: np.random.Generator, weights: Any, classes: int) -> Json:
    sizes = np.arange(classes, 0, -1)
    truth = random.choice(classes, ROWS, p=sizes / sizes.sum())
    is_class = np.eye(classes)[truth]
    # Tenths, so that there are ties, zeros and ones.
    chances = random.dirichlet(np.full(classes, 0.5), ROWS) * 0.85 + 0.15 * is_class
    p = np.array([random.multinomial(10, row) for row in chances]) / 10
    labels, weighted = p.argmax(axis=1), {"sample_weight": weights}
    scores = {
        "accuracy": metrics.accuracy_score(truth, labels, **weighted),
        "error": metrics.zero_one_loss(truth, labels, **weighted),
        "balanced-accuracy": metrics.balanced_accuracy_score(truth, labels, **weighted),
        "mcc": metrics.matthews_corrcoef(truth, labels, **weighted),
        "log-loss": metrics.log_loss(truth, p, **weighted),
        "brier": metrics.brier_score_loss(truth, p, **weighted),
    }
    default = "binary" if classes == 2 else "macro"
    for prefix in ["", "macro-", "micro-", "weighted-"]:
        options = {"average": prefix[:-1] or default, **weighted}
        scores[f"{prefix}precision"] = metrics.precision_score(truth, labels, **options)
        scores[f"{prefix}recall"] = metrics.recall_score(truth, labels, **options)
        for beta in [0.5, 1, 2]:
            scores[f"{prefix}f{beta}"] = metrics.fbeta_score(truth, labels, beta=beta, **options)
        ranked: tuple[Any, Any] = (is_class, p)
        if options["average"] == "binary":
            ranked, options = (truth, p[:, 1]), weighted
        scores[f"{prefix}auc"] = metrics.roc_auc_score(*ranked, **options)
        scores[f"{prefix}average-precision"] = metrics.average_precision_score(*ranked, **options)
    if classes > 2 and weights is None:
        scores["ovo-auc"] = metrics.roc_auc_score(truth, p, multi_class="ovo")
    return {
        "classes": classes,
        "truth": truth,
        "predicted": p.ravel(),
        "scores": scores,
        "confusion": metrics.confusion_matrix(truth, labels, **weighted),
        "curves": curves(truth == 1, p[:, 1], weights),
    }


def curves(truth: Any, scores: Any, weights: Any) -> Json:
    options = {"sample_weight": weights, "drop_intermediate": False}
    fpr, tpr, thresholds = metrics.roc_curve(truth, scores, **options)
    precision, recall, _ = metrics.precision_recall_curve(truth, scores, **options)
    found = {"fpr": fpr, "tpr": tpr, "thresholds": thresholds[1:]}
    found |= {"precision": precision[::-1], "recall": recall[::-1]}
    if weights is None:
        found["observed"], found["predicted"] = calibration_curve(truth, scores, n_bins=5)
    return found


def main() -> None:
    random = np.random.default_rng(1)
    cases = []
    for weights in [None, random.uniform(0.1, 3.0, ROWS).round(2)]:
        made = [regression(random, weights), *(classification(random, weights, k) for k in (2, 4))]
        cases += [{"weights": weights, **case} for case in made]
    lines = ",\n".join(json.dumps(case, default=np.ndarray.tolist) for case in cases)
    text = f'{{"scikit-learn": "{sklearn.__version__}", "cases": [\n{lines}\n]}}\n'
    Path(__file__).with_name("scikit_learn.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
