"""A few small perceptrons, trained side by side: their mean is steadier than any one."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch

from edge.geo import Floats
from edge.hazards.odds import Layers
from export.strike_odds.episodes import Episode

_PERCEPTRONS, _UNITS, _BATCH = 4, 96, 512
_SHARES = (1.0, 0.15, 0.2)  # of the examples drawn from each source
_DRAWN_STEPS = 2000
_LEARNING_RATE = 6e-3
_NOISE = 0.08  # added to every sign, so that no fine trait of the simulator is learned


def fit(
    simulated: list[Episode],
    recorded: list[Episode],
    elsewhere: list[Episode],
    steps: int = 50_000,
    seed: int = 0,
) -> Layers:
    sources = list(zip(_SHARES, (simulated, recorded, elsewhere), strict=True))
    episodes = [episode for _, source in sources for episode in source]
    signs = torch.from_numpy(np.vstack([episode.signs for episode in episodes]))
    struck = torch.cat([torch.full((len(episode.signs),), float(episode.struck)) for episode in episodes])
    weights = [
        (share, np.hstack([each.weights for each in source], dtype=float)) for share, source in sources
    ]
    chances = np.hstack([share * each / each.sum() for share, each in weights])
    batches = _batches(chances / chances.sum(), steps, seed)

    torch.manual_seed(seed)
    layers = [
        (torch.empty(_PERCEPTRONS, rows, outputs).uniform_(-1, 1) / inputs**0.5).requires_grad_()
        for inputs, outputs in pairwise((signs.shape[1], _UNITS, _UNITS, 1))
        for rows in (inputs, 1)
    ]
    optimiser = torch.optim.AdamW(layers, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=steps)
    for batch in batches:
        values = signs[batch] + _NOISE * torch.randn(_BATCH, signs.shape[1])
        for weight, bias in zip(layers[::2], layers[1::2], strict=True):
            logits = torch.baddbmm(bias, values, weight)
            values = logits.relu()
        optimiser.zero_grad()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits[..., 0], struck[batch])
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    return [layer.detach().numpy() for layer in layers]


def _batches(chances: Floats, steps: int, seed: int) -> Iterator[torch.Tensor]:
    """The rows for each perceptron at each step. Drawn all at once they would take gigabytes."""
    random = np.random.default_rng(seed)
    for done in range(0, steps, _DRAWN_STEPS):
        shape = (min(_DRAWN_STEPS, steps - done), _PERCEPTRONS, _BATCH)
        yield from torch.from_numpy(random.choice(len(chances), shape, p=chances))
