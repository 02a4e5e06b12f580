"""What a newcomer types into a notebook before reading the docs."""

import json

import numpy as np
import pytest

from nnengine import Refused, Run


@pytest.mark.parametrize(("field", "slip", "wrap"), [("data", "moons", False), ("layers", [4], True)])
def test_a_bare_name_or_number_is_shown_a_form_that_works(field, slip, wrap):
    with pytest.raises(Refused, match="such as") as refusal:
        Run(**{field: slip})
    example = json.loads(str(refusal.value).partition("such as ")[2].removesuffix("."))
    assert Run(**{field: [example] if wrap else example}).train(1).epoch == 1


def test_a_config_prints_its_settings_and_counts_its_points():
    text = repr(Run(data={"inputs": np.arange(5000.0), "targets": np.arange(5000.0)}).config)
    assert "inputs=<5,000 items>" in text
    assert "learning_rate=" in text
    assert len(text) < 3000
