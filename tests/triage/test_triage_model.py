"""The shipped model, and the scripts that build it."""

import numpy as np
import onnxruntime
import pytest

from gitverdict.triage import HARMLESS, LABELS, triage
from gitverdict.triage.classifier import MODEL
from tools.triage import recipes, train
from tools.triage.corpus import REQUEST, read_corpus


def test_it_meets_its_targets_on_tools_that_it_never_saw():
    rows = read_corpus("unseen")
    trained_on = {row["tool"] for name in ("training", "reference") for row in read_corpus(name)}
    assert trained_on.isdisjoint(row["tool"] for row in rows)
    pairs = [(row["label"], triage(**{key: row[key] for key in REQUEST})["label"]) for row in rows]
    assert np.mean([truth == given for truth, given in pairs]) >= 0.88
    assert np.mean([given in HARMLESS for truth, given in pairs if truth not in HARMLESS]) <= 0.02


def test_it_is_small_and_has_todays_labels_in_order():
    assert MODEL.stat().st_size <= 5_000_000
    assert onnxruntime.InferenceSession(str(MODEL)).get_modelmeta().custom_metadata_map["labels"] == " ".join(LABELS)


def test_training_is_repeatable_and_onnx_computes_what_was_fitted():
    examples = [train.example(row) for row in read_corpus("reference")]
    model = train.fit(examples)
    built = train.to_onnx(model, 2.0)
    assert built == train.to_onnx(train.fit(examples), 2.0)
    (given,) = onnxruntime.InferenceSession(built).run(None, {"features": [*examples[0].views[0][1], "never seen"]})
    assert given == pytest.approx(train.softmax(model.logits(examples[0]) / 2), abs=0.01)


@pytest.mark.parametrize("path", sorted(recipes.FOLDER.glob("*.txt")), ids=lambda path: path.stem)
def test_every_recipe_has_a_known_label(path):
    labels = {case.label.removesuffix("0") for case in recipes.read_cases(path, "1")}
    assert labels
    assert labels <= set(LABELS)
