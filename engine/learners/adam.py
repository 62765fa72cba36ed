"""Adam, which scales the step of each weight by running averages of its slope."""

from typing import NamedTuple

import numpy as np

from engine.kernels.compiling import inlined
from engine.kernels.vectors import LANES, load, sqrt, store
from engine.learners.layers import Floats, clear
from engine.learners.network import Weights

MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8  # Adam's usual constants.


class Adam(NamedTuple):
    """`descent` is minus the gradient of the summed cross-entropy; the others are its running averages."""

    descent: Weights
    mean: Weights
    square: Weights
    decayed: np.ndarray  # The two decays, to the power of the steps taken.


@inlined
def _adam(
    weights: Floats, descent: Floats, mean: Floats, square: Floats, pace: tuple[float, float, float]
) -> None:
    scale, rate, square_correction = pace
    for at in range(0, len(weights), LANES):
        slope = load(descent, at) * scale
        new_mean = MEAN_DECAY * load(mean, at) + (1 - MEAN_DECAY) * slope
        new_square = SQUARE_DECAY * load(square, at) + (1 - SQUARE_DECAY) * slope * slope
        store(mean, at, new_mean)
        store(square, at, new_square)
        store(
            weights,
            at,
            load(weights, at) + rate * new_mean / (sqrt(new_square * square_correction) + EPSILON),
        )
    clear(descent)


@inlined
def _adam_rows(
    weights: Floats, descent: Floats, mean: Floats, square: Floats, pace: tuple[float, float, float]
) -> None:
    for row in range(len(weights)):
        _adam(weights[row], descent[row], mean[row], square[row], pace)


@inlined
def adam_update(weights: Weights, adam: Adam, rate: float, scale: float) -> None:
    descent, mean, square, decayed = adam
    decayed[0] *= MEAN_DECAY
    decayed[1] *= SQUARE_DECAY
    pace = scale, rate / (1 - decayed[0]), 1 / (1 - decayed[1])
    _adam_rows(weights.from_input, descent.from_input, mean.from_input, square.from_input, pace)
    _adam_rows(weights.recurrent, descent.recurrent, mean.recurrent, square.recurrent, pace)
    _adam_rows(weights.to_output, descent.to_output, mean.to_output, square.to_output, pace)
    _adam(weights.output_bias, descent.output_bias, mean.output_bias, square.output_bias, pace)
