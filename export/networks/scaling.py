"""Input scaling as a network's first layer, so that it travels inside the ONNX file."""

from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

_SAMPLE_VALUES = 20_000_000  # the training examples may be larger than memory
_SHORTEST_RAMP = 0.02


class Scale(nn.Module):
    """Scales each feature on the last axis by figures from the training examples."""

    offset: Tensor
    factor: Tensor

    def __init__(self, offset: NDArray[Any], spread: NDArray[Any]) -> None:
        super().__init__()
        self.register_buffer("offset", torch.tensor(offset, dtype=torch.float32))
        factor = 1 / np.where(spread > 1e-6, spread, 1)
        self.register_buffer("factor", torch.tensor(factor, dtype=torch.float32))

    @classmethod
    def standard(cls, examples: NDArray[Any]) -> Self:
        rows = feature_rows(examples)
        return cls(rows.mean(0, dtype=float), rows.std(0, dtype=float))

    @classmethod
    def min_max(cls, examples: NDArray[Any]) -> Self:
        rows = feature_rows(examples)
        return cls(rows.min(0), np.ptp(rows, axis=0))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.offset) * self.factor


class Ramps(nn.Module):
    """Makes each feature several, which rise in turn from one of its quantiles to the next.

    A perceptron can then weigh each part of a feature's range apart, as a tree does.
    """

    starts: Tensor
    factors: Tensor

    def __init__(self, rows: NDArray[Any], count: int) -> None:
        super().__init__()
        knots = np.quantile(rows, np.linspace(0.002, 0.998, count + 1), axis=0).astype(np.float32)
        self.register_buffer("starts", torch.tensor(knots[:-1]))
        self.register_buffer("factors", torch.tensor(1 / np.maximum(np.diff(knots, axis=0), _SHORTEST_RAMP)))

    def forward(self, features: Tensor) -> Tensor:
        return ((features[:, None] - self.starts) * self.factors).clamp(0, 1).flatten(1)


def feature_rows(*inputs: NDArray[Any]) -> NDArray[Any]:
    """A sample of the examples, with the features of all the inputs side by side."""
    step = 1 + sum(each.size for each in inputs) // _SAMPLE_VALUES
    return np.hstack([each[::step].reshape(-1, each.shape[-1]) for each in inputs])
