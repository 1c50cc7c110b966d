import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import eckart
from eckart import PCA, TruncatedSVD


@pytest.fixture
def table(x, tmp_path):
    frame = pd.DataFrame(abs(x)).add_prefix("v")
    frame.to_csv(tmp_path / "x.csv", index=False)
    return frame


@pytest.mark.parametrize(
    ("fit", "kind"),
    [
        ("pca --scale --whiten --log1p", PCA),
        ("svd", TruncatedSVD),
        ("autoencoder --epochs 1", eckart.Model),
        ("concepts", eckart.Model),
    ],
)
def test_load_opens_what_the_command_saves(command, table, tmp_path, fit, kind):
    command(*fit.split(), "x.csv", "-k", 3, "--model", "m.npz")
    command("transform", "m.npz", "x.csv", "-o", "z.npy")
    command("inverse", "m.npz", "z.npy", "-o", "back.npy")
    model = pickle.loads(pickle.dumps(eckart.load(tmp_path / "m.npz")))
    assert type(model) is kind
    scores = np.load(tmp_path / "z.npy")
    assert_array_equal(model.transform(tmp_path / "x.csv"), scores)
    assert_allclose(model.transform(table.iloc[:, ::-1].assign(label="text")), scores, atol=1e-12)
    assert_array_equal(model.inverse_transform(scores), np.load(tmp_path / "back.npy"))
    info = command("info", "m.npz", "--json").replace("--epochs", "options={'epochs': ...}")
    assert model.info() == json.loads(info)
    if kind is not eckart.Model:
        assert_allclose(kind(**model.get_params()).fit_transform(table), scores, atol=1e-10)


@pytest.mark.parametrize("fit", ["pca", "concepts"])
def test_text_in_a_column_of_the_model_is_not_skipped(command, table, tmp_path, fit):
    command(fit, "x.csv", "-k", 3, "--model", "m.npz")
    name = table.columns[2]
    with pytest.raises(ValueError, match=f"column '{name}' holds .* the model needs it"):
        eckart.load(tmp_path / "m.npz").transform(table.assign(**{name: "high"}))


@pytest.mark.parametrize("estimator", [PCA(3, whiten=True), TruncatedSVD(3)], ids=repr)
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_the_command_opens_what_python_saves(command, table, tmp_path, estimator, method):
    fitted = getattr(type(estimator)(**estimator.get_params()), method)(table)
    fitted.save(tmp_path / "m.npz")
    command("transform", "m.npz", "x.csv", "-o", "z.npy")
    assert_allclose(np.load(tmp_path / "z.npy"), fitted.transform(table), atol=1e-12)


@pytest.mark.filterwarnings(r"ignore:.*\[(options-inherited|quantizer-inherited|size-lost)\]")
@pytest.mark.parametrize(("codes", "dtype"), [(None, float), ("int8", np.int8), ("bit", np.uint8)])
def test_aligning_and_quantizing_as_the_command_does(command, table, tmp_path, codes, dtype):
    old = PCA(8, whiten=True, quantize=codes).fit(table[:280])
    old.save(tmp_path / "old.npz")
    command("pca", "x.csv", "--align", "old.npz", "--model", "new.npz")
    expected = eckart.load(tmp_path / "new.npz")
    scores = expected.transform(table)
    assert (scores.dtype, scores.shape, expected.quantize) == (dtype, (300, 8), codes)
    assert np.corrcoef(scores.ravel(), old.transform(table).ravel())[0, 1] > 0.8
    batches = PCA(align=old).partial_fit(table[:100]).partial_fit(table[100:])
    for new in (PCA(align=old).fit(table), PCA(align=tmp_path / "old.npz").fit(table), batches):
        assert_allclose(pickle.loads(pickle.dumps(new)).transform(table), scores, atol=1e-9)
        assert_allclose(new.drift_, expected.drift_)
    assert expected.inverse_transform(scores).shape == table.shape
    assert_allclose(expected.score(table), PCA(8).fit(table).score(table))


def test_what_cannot_be_aligned_or_quantized(x):
    old = PCA(3, quantize="int8", missing="drop").fit(x)
    for estimator, message in (
        (PCA(4, align=old), "align: .* give n_components=3"),
        (PCA(3, align=old, quantize="bit"), "quantize: the index holds int8"),
        (PCA(3, quantize="int4"), "quantize: "),
        (PCA(3, align=PCA(3)), "align must be fitted"),
        (PCA(3, align=TruncatedSVD(3).fit(x)), "align: give a model of the same kind"),
    ):
        with pytest.raises(ValueError, match=message):
            estimator.fit(x)
    with pytest.warns(eckart.EckartWarning), pytest.raises(ValueError, match="incomplete or filtered out has no codes"):
        old.transform(x * np.nan)


def test_summaries_go_both_ways(command, table, tmp_path):
    table[:100].to_csv(tmp_path / "a.csv", index=False)
    command("summarize", "a.csv", "-o", "a.npz")
    PCA(3).partial_fit(tmp_path / "a.npz").partial_fit(table[100:]).save_summary(tmp_path / "all.npz")
    expected = PCA(3).fit(table).singular_values_
    assert_allclose(json.loads(command("pca", "all.npz", "-k", 3, "--json"))["singular_values"], expected)
    assert_allclose(PCA(3).fit(tmp_path / "all.npz").singular_values_, expected)
    summary = eckart.load(tmp_path / "all.npz")
    assert (summary.kind, summary.info()["rows"]) == ("summary", 300)
    with pytest.raises(eckart.ModelError, match="encodes rows"):
        summary.transform(table)
    for fit in (PCA(3).fit, PCA(3).partial_fit):
        with pytest.warns(eckart.EckartWarning, match=r"a\.npz count twice") as caught:
            assert fit([tmp_path / "a.npz"] * 2).n_samples_ == 200
        assert len(caught) == 1


def test_bad_model_files(x, tmp_path):
    path = tmp_path / "m.npz"
    with pytest.raises(FileNotFoundError):
        eckart.load(path)
    with pytest.raises(FileNotFoundError):
        PCA(2).fit(x).save(tmp_path / "absent" / "m.npz")
    PCA(2).fit(x).save(path)
    with pytest.raises(eckart.ModelError):
        PCA(2).fit(path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(eckart.ModelError):
        eckart.load(path)


@pytest.mark.parametrize("fit", ["pca", "autoencoder --epochs 1"])
def test_integer_labels_are_matched_to_names_that_spell_them(command, x, tmp_path, fit):
    frame = pd.DataFrame(x)
    frame.to_csv(tmp_path / "x.csv", index=False)
    command(*fit.split(), "x.csv", "--header", "yes", "-k", 3, "--model", "m.npz")
    model = eckart.load(tmp_path / "m.npz")
    expected = model.transform(frame.rename(columns=str))
    for given in (frame.iloc[:, ::-1], frame.iloc[:, ::-1].assign(label="text")):
        assert_allclose(model.transform(given), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("ids", "expected"),
    [([2**60 + 1, -2, 3], None), ([2**63 + 1, 2, 3], None), (["1", "2", "3"], None), ([1, None, 3], ["1", "", "3"])],
)
def test_the_ids_of_a_file_keep_their_type(x, tmp_path, ids, expected):
    path = tmp_path / "x.jsonl"
    path.write_text("".join(json.dumps({"id": i, "v": v}) + "\n" for i, v in zip(ids, x[:3].tolist(), strict=True)))
    assert PCA(2).fit(x).set_output(transform="pandas").transform(path).index.tolist() == (expected or ids)


def test_a_later_change_of_whiten_is_not_ignored(x):
    pca = PCA(2).fit(x).set_params(whiten=True)
    for method, rows in ((pca.transform, x), (pca.inverse_transform, x[:, :2])):
        with pytest.raises(ValueError, match="whiten was changed"):
            method(rows)
    assert_allclose(pca.fit(x).transform(x).std(axis=0, ddof=1), 1)


def test_a_column_of_vectors_is_told_how_to_be_a_matrix(x):
    frame = pd.DataFrame({"embedding": list(x)})
    for given in (frame, frame["embedding"]):
        with pytest.raises(ValueError, match="np.stack"):
            PCA(2).fit(given)
