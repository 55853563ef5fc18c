"""The inputs that Belay draws for a case of the vendor's test kit."""

import math
import runpy
from pathlib import Path

import numpy as np

KIT = runpy.run_path(str(Path(__file__).parents[2] / "share/belay/kit_cases.py"))


def draw(dtype, bounds):
    return KIT["draw"](np.random.default_rng(0), (64,), dtype, bounds)


def test_an_integer_holds_the_nearest_value_to_a_special_one():
    values = draw("int8", (-65504, 65504, -math.inf, math.inf, math.nan))
    assert values[:3].tolist() == [-128, 127, 0]


def test_the_ends_of_64_bits_are_exact():
    for end in (-(2**63), 2**63 - 1, 2**53 + 1):
        assert set(draw("int64", (end, end)).tolist()) == {end}


def test_a_float_keeps_its_special_values():
    values = draw("float32", (1, 2, "inf", math.nan))
    assert values[0] == math.inf
    assert math.isnan(values[1])
    assert ((values[2:] >= 1) & (values[2:] <= 2)).all()
