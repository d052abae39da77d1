from unittest.mock import patch

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from edge.hazards import odds
from export.strike_odds.episodes import elsewhere_episodes, recorded_episodes, simulated_episodes
from export.strike_odds.fit import fit
from export.strike_odds.moved import with_bridges_moved
from tests.river import River


def test_a_moved_bridge_keeps_its_piers_and_spans_on_a_bend():
    site = River(bend_radius_m=3000).site
    (before,), (after,) = site.bridges, with_bridges_moved(site, 900, 10, 1.2).bridges
    assert after.along_m - before.along_m == pytest.approx(900, abs=1)
    assert [pier.offset_m for pier in after.piers] == pytest.approx([-206, -62, 82, 226], abs=1)
    assert after.span_at(10).name == "Main"


def test_fitted_odds_tell_unseen_strikes_through_the_stations_code():
    river = River(bend_radius_m=3000)
    log = river.ais(river.sail(10, -3800, 0, 8, (1800, 8, 0)), 20)
    recorded, elsewhere = recorded_episodes(river.site, log), elsewhere_episodes(river.site, log)
    assert all({episode.struck for episode in each} == {False, True} for each in (recorded, elsewhere))

    simulated = [episode for river in range(1, 7) for episode in simulated_episodes(river)]
    layers = fit(simulated[::2], recorded, elsewhere, steps=100)
    assert [layer.shape for layer in layers] == [layer.shape for layer in odds.shipped_layers()]
    unseen = simulated[1::2]
    with patch.object(odds, "shipped_layers", lambda: layers):
        means = [np.mean([odds.log_odds(signs) for signs in episode.signs]) for episode in unseen]
    assert roc_auc_score([episode.struck for episode in unseen], means) > 0.9
