"""A pickle with corrupted state raises InputError."""

import copy
import pickle

import numpy as np
import pytest

import adsegment
from adsegment import InputError, clean_audience, segment_tokens


def unpickle_with_state(original, state):
    corrupted = copy.copy(original)
    corrupted._state = state
    return pickle.loads(pickle.dumps(corrupted))


def test_error_names_the_truncated_array(model):
    state = model._state | {"topics.totals:f64": model._state["topics.totals:f64"][:-8]}
    message = r"^Invalid lda_model: `topics.totals` has length 5, expected k = 6\. Restore"
    with pytest.raises(InputError, match=message):
        segment_tokens(unpickle_with_state(model, state))


def test_out_of_range_codes_are_rejected(audience):
    key = "parts.whole.exposures.items:i32,i32,i32,i32"
    state = audience._state | {key: np.full_like(audience._state[key], 127)}
    with pytest.raises(InputError, match=r"Invalid audience: `parts.whole.exposures.items\[0\]`"):
        clean_audience(unpickle_with_state(audience, state))


@pytest.mark.parametrize("value", [None, "text", [1], np.array(["a"]), np.ones(6)], ids=repr)
def test_array_of_wrong_type_is_rejected(model, value):
    with pytest.raises(InputError, match=r"Invalid lda_model: `topics.alpha:f64` is missing"):
        segment_tokens(unpickle_with_state(model, model._state | {"topics.alpha:f64": value}))


@pytest.mark.parametrize("state", [None, 1, [], {}, {1: 2}], ids=repr)
def test_state_of_wrong_type_is_rejected(model, state):
    with pytest.raises(InputError, match="Invalid object: `version:i64` is missing"):
        segment_tokens(unpickle_with_state(model, state))


def test_missing_state_is_rejected(model):
    corrupted = copy.copy(model)
    del corrupted._state
    with pytest.raises(InputError, match="Invalid object"):
        segment_tokens(pickle.loads(pickle.dumps(corrupted)))


def test_large_state_is_validated_after_modification_or_pickling():
    log = adsegment.as_impression_log(adsegment.simulate_display_log(5000).impressions)
    restored = pickle.loads(pickle.dumps(log))
    assert log._snapshot is not None
    assert restored._snapshot is None
    assert adsegment.cap_examples(restored).equals(adsegment.cap_examples(log))
    key = next(key for key in log._state if key.endswith("pairs.items:i32"))
    with pytest.raises(ValueError, match="WRITEABLE"):
        log._state[key].setflags(write=True)
    log._state[key] = log._state[key] | 0x7F
    with pytest.raises(InputError, match="Invalid impression_log"):
        adsegment.cap_examples(log)
