import datetime
import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import xigua


def fitted(data, target, kind="gradient-boosting", **options):
    return xigua.compare(data, target, learners=[kind], repeats=1, **options).model


def read(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.filterwarnings("ignore::xigua.XiguaWarning")
def test_every_form_of_the_rows_gives_the_same_bits(penguins, tmp_path):
    model, records = fitted(penguins, "species"), penguins.to_dict("records")
    penguins.to_csv(tmp_path / "birds.csv", index=False)
    expected = model.predict_proba(tmp_path / "birds.csv")
    matrix = penguins[model.features].to_numpy()
    for rows in [penguins.iloc[:, ::-1], pl.from_pandas(penguins), records, matrix]:
        assert (model.predict_proba(rows) == expected).all()
    assert (np.vstack([model.predict_proba(row) for row in records]) == expected).all()
    assert (np.vstack([model.predict_proba(row[None]) for row in matrix]) == expected).all()


def test_one_row_gets_the_safeguards_of_a_file(complete):
    model, row = fitted(complete, "sex", "logistic"), complete.iloc[0].to_dict()
    for change, note in [
        ({"island": "Atlantis"}, "island"),
        ({"body_mass_g": 3.75e6}, "body_mass_g"),
        ({"bill_depth_mm": None}, "1 blank"),
    ]:
        with pytest.warns(xigua.XiguaWarning, match=note):
            model.predict(row | change)
    for change in [{"body_mass_g": "4 kg"}, {"body_mass_g": np.inf}]:
        with pytest.raises(xigua.InputError, match="body_mass_g"):
            model.predict(row | change)
    with pytest.raises(xigua.InputError, match="island"):
        model.predict({key: cell for key, cell in row.items() if key != "island"})


@pytest.mark.filterwarnings("ignore::xigua.XiguaWarning")
def test_a_dictionary_of_cells_and_lists_is_refused(complete):
    rows = complete[:2].to_dict("list") | {"island": "Dream"}
    with pytest.raises(xigua.InputError, match="one value for 'island'"):
        fitted(complete, "sex", "logistic").predict(rows)


def test_one_row_honours_dates_and_markers_of_missing_cells(complete):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(complete.flipper_length_mm, "D")
    dated = complete.assign(flipper_length_mm=days)
    model, row = fitted(dated, "body_mass_g", "least-squares"), dated.iloc[0].to_dict()
    for day in [days[0], datetime.date(2024, 6, 30), "2024-06-30", np.datetime64("2024-06-30")]:
        assert model.predict(row | {"flipper_length_mm": day}) == model.predict(dated[:1])

    model, row = (
        fitted(complete, "body_mass_g", "least-squares", missing=30),
        complete.iloc[0].to_dict(),
    )
    assert model.predict(row | {"bill_length_mm": 30}) == model.predict(
        row | {"bill_length_mm": None}
    )


def test_details_are_those_of_the_command(complete, tmp_path, command):
    model = fitted(complete, "body_mass_g")
    model.save(tmp_path / "model.json")
    complete.to_csv(tmp_path / "birds.csv", index=False)
    printed = read(command("predict", "model.json", "birds.csv", "--interval", 0.8, "--explain"))
    reasons = model.explain(complete)
    assert (model.predict(complete) == printed.prediction).all()
    assert (model.predict_interval(complete, 0.8) == printed[["lower", "upper"]].to_numpy()).all()
    assert (reasons.effects == printed[[f"effect_{name}" for name in reasons.features]]).all(
        axis=None
    )
    assert reasons.base + reasons.effects.sum(axis=1) == pytest.approx(printed.prediction)
    assert model.summary() == command("inspect", "model.json")


def test_a_model_of_the_command_loads_pickles_and_gives_sets(complete, tmp_path, command):
    complete.to_csv(tmp_path / "birds.csv", index=False)
    command("experiment", "birds.csv", "--target", "sex", "--learners", "logistic", "--out", "run")
    model = pickle.loads(pickle.dumps(xigua.load(tmp_path / "run")))
    printed = read(command("predict", "run", "birds.csv", "--interval", 0.99))
    assert (model.predict_proba(complete) == printed[["p_female", "p_male"]].to_numpy()).all()
    assert ["|".join(one) for one in model.predict_set(complete, 0.99)] == list(printed["set"])
    with pytest.raises(xigua.InputError, match="call `predict_set`"):
        model.predict_interval(complete)
    model.save(tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_bytes() == (tmp_path / "run/model.json").read_bytes()
