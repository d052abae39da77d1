"""What ships for the four vessel classifiers, and the papers' baselines on the papers' own inputs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from export.networks import baselines
from export.networks.network import DEFAULT_SPACE, Network, Settings, Tensors, cross_entropy
from export.networks.scaling import Ramps, Scale, feature_rows
from export.prepared import Part
from export.swarm import Range

_MOST_DEVIATIONS = 6.0  # one wild feature would otherwise take the whole of the int8 range
_INLAND_SHARE = 0.35


class Committee(nn.Module):
    """Small, heavily regularised perceptrons: it is the number of vessels that limits these tasks.

    Each learns on its own, and their mean depends less on the seed than any one of them does.
    """

    def __init__(self, train: Part, inputs: Sequence[str], settings: Settings) -> None:
        super().__init__()
        rows, hidden = feature_rows(*(train[name] for name in inputs)), int(settings["hidden"])
        self.ramps = Ramps(rows, int(settings["ramps"])) if settings["ramps"] >= 1 else nn.Identity()
        rows = self.ramps(torch.tensor(rows)).numpy()
        self.scale = Scale(rows.mean(0, dtype=float), rows.std(0, dtype=float) + settings["least_spread"])
        self.members = nn.ModuleList(
            nn.Sequential(
                nn.Dropout(settings["input_dropout"]),
                nn.Linear(rows.shape[1], hidden),
                nn.ReLU(),
                nn.Dropout(settings["dropout"]),
                nn.Linear(hidden, hidden // 2 + 1),
                nn.ReLU(),
                nn.Linear(hidden // 2 + 1, len(train.labels)),
            )
            for _ in range(max(int(settings["members"]), 1))
        )

    def forward(self, *inputs: Tensor) -> Tensor:
        scaled = self.scale(self.ramps(torch.cat(inputs, -1))).clamp(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        logits = torch.stack([member(scaled) for member in self.members])
        return logits if self.training else logits.mean(0)


def _each_members_loss(outputs: Tensors, batch: Tensors, settings: Settings) -> Tensor:
    return torch.stack(
        [cross_entropy({"logits": each}, batch, settings) for each in outputs["logits"]]
    ).mean()


def _some_inland(batch: Tensors) -> Tensors:
    """The archives have no fishing inland, and the network must not learn that there is none."""
    at_sea = torch.rand_like(batch["offshore"][:, :1]) > _INLAND_SHARE
    return batch | {"offshore": batch["offshore"] * at_sea}


def _shipped(model: str, **settings: float) -> Network:
    usual = {
        "members": 5,
        "ramps": 0,
        "hidden": 128,
        "input_dropout": 0.15,
        "dropout": 0.3,
        "least_spread": 0.02,  # so that a bin that is nearly always empty is not blown up to the others' size
        "epochs": 20,
        "batch_size": 256,
        "learning_rate": 3e-3,
        "weight_decay": 0.2,
        "label_smoothing": 0.02,
        "balance": 0.3,
        "one_cycle": 1,
    }
    return Network(
        name="summary",
        role="default",
        models=(model,),
        build=Committee,
        loss=_each_members_loss,
        settings=usual | settings,
        refit=True,
        space=DEFAULT_SPACE
        | {"hidden": Range(32, 384, log=True, whole=True), "input_dropout": Range(0, 0.5)},
    )


_on_points = partial(replace, inputs=("series",), models=("behaviour", "radar-type"))

NETWORKS = [
    _shipped("behaviour", members=3, epochs=14, balance=0.15),
    replace(
        _shipped("radar-type", ramps=4, epochs=13, input_dropout=0.2, least_spread=0.3, weight_decay=0.5),
        inputs=("summary", "offshore"),
        augment=_some_inland,
    ),
    _shipped("fishing", epochs=12, input_dropout=0.3, least_spread=0.15, weight_decay=0.5, balance=0.2),
    _shipped("gear", epochs=16, input_dropout=0.3, least_spread=0.15, weight_decay=0.5, balance=0.2),
    *(_on_points(each) for each in baselines.NETWORKS if each.name in ("cnn", "lstm", "bilstm")),
]
