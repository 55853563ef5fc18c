"""The three convolutions together, against the definitions of a convolution and of a gradient."""

import itertools

import belay
import numpy as np
import pytest
from projects import EXAMPLES


def direct_sum(x, w, bias, strides, dilations, pads):
    padded = np.pad(x.astype(float), [(0, 0), pads[0:2], (0, 0), pads[2:4], pads[4:6], (0, 0)])
    kernel = (w.shape[0], *w.shape[2:4])
    lengths = [padded.shape[axis] - (k - 1) * d for axis, k, d in zip((1, 3, 4), kernel, dilations, strict=True)]
    total = bias.astype(float).reshape(-1, 1, 1, 16)
    for tap in itertools.product(*map(range, kernel)):
        d, h, v = (slice(t * e, t * e + n, s) for t, e, n, s in zip(tap, dilations, lengths, strides, strict=True))
        total = total + np.einsum("ndihwc,iojc->ndohwj", padded[:, d, :, h, v], w[tap[0], :, tap[1], tap[2]])
    return total


@pytest.mark.parametrize(
    "window",
    [
        {"strides": [1, 1, 1], "dilations": [1, 1, 1], "pads": [1, 1, 1, 1, 1, 1]},
        {"strides": [2, 2, 3], "dilations": [2, 1, 2], "pads": [1, 0, 0, 2, 1, 0]},
    ],
)
def test_the_gradients_are_the_slopes_of_the_loss(window):
    random = np.random.default_rng(1)

    def whole_numbers(shape):  # every sum of them is exact
        return random.integers(-1, 2, shape).astype(np.float16)

    x, w, bias = whole_numbers((2, 5, 2, 19, 21, 16)), whole_numbers((2, 2, 3, 3, 3, 16, 16)), whole_numbers(48)
    forward = belay.load(EXAMPLES / "conv3d")
    y = forward(x, w, bias, **window)
    np.testing.assert_array_equal(y, direct_sum(x, w, bias, **window))

    # The loss is linear in x and in w, so a step of any size changes it by the gradient times the step.
    grad_y = whole_numbers(y.shape)
    grad_x = belay.load(EXAMPLES / "conv3d_backprop_input")(grad_y, w, grad_input=np.zeros_like(x), **window)
    shape = ",".join(map(str, w.shape))
    grad_w = belay.load(EXAMPLES / "conv3d_backprop_filter")(x, grad_y, grad_weight=f"float32:{shape}", **window)

    def change_of_loss(new_x, new_w):
        return np.vdot(forward(new_x, new_w, bias, **window).astype(float) - y, grad_y)

    for _ in range(3):
        step_x, step_w = whole_numbers(x.shape), whole_numbers(w.shape)
        assert change_of_loss(x + step_x, w) == np.vdot(grad_x.astype(float), step_x) != 0
        assert change_of_loss(x, w + step_w) == np.vdot(grad_w.astype(float), step_w) != 0
