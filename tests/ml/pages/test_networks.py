from dataclasses import replace

import numpy as np
import pytest

from highstreet_ml.pages.examples import CLASSES, labels_of
from highstreet_ml.pages.networks.module import PageModule
from highstreet_ml.pages.networks.training import fit_network
from tests.ml.pages.helpers import odd_examples


def with_look(example):
    """Each class has a colour of its own."""
    look = np.full((64, 64, 3), 40, np.uint8)
    look[:, :, CLASSES.index(example.label)] = 220
    return replace(example, views={"look": look})


@pytest.mark.parametrize("view", ["text6", "structure", "look"])
def test_each_network_learns_and_predicts_through_onnx(view):
    examples = odd_examples([view], shops=1)
    examples = [with_look(example) for example in examples[:6]] if view == "look" else examples

    network = fit_network(view, examples, epochs=30 if view == "structure" else 15)

    predicted = network.predict([example.views[view] for example in examples]).argmax(axis=1)
    assert predicted.tolist() == labels_of(examples).tolist()


def test_a_fit_that_was_cut_short_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    examples, epochs = odd_examples(["structure"], shops=1), []

    def note_epoch(module):
        epochs.append(module.current_epoch)
        if len(epochs) == 4:
            raise MemoryError

    monkeypatch.setattr(PageModule, "on_train_epoch_start", note_epoch)
    with pytest.raises(MemoryError):
        fit_network("structure", examples, epochs=6, checkpoints=tmp_path)

    resumed = fit_network("structure", examples, epochs=6, checkpoints=tmp_path)
    finished = fit_network("structure", examples, epochs=6, checkpoints=tmp_path)

    assert epochs == [0, 1, 2, 3, 3, 4, 5]
    assert finished.onnx.tobytes() == resumed.onnx.tobytes()
