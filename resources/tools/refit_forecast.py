"""Fit the forecasting networks to LCDB curves, and report their error on unseen families.

    uv run python resources/tools/refit_forecast.py FOLDER

FOLDER holds lcdb_accuracy.csv.gz and lcdb_auc.csv.gz, with the columns family, openmlid, learner,
size, score, sd, train and truth. The result replaces trainsize_resources/forecast.json.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from quantile_network import BATCH, as_lists, fit_network
from trainsize_engine.core.arrays import Flags, Floats, Ints, stream
from trainsize_engine.questions.forecast import extrapolation as forecast
from trainsize_engine.questions.forecast.extrapolation import CALIBRATED, QUANTILES, TIMES
from trainsize_engine.stats.network import Layers
from trainsize_resources import resource

FOLDS, HIDDEN, EPOCHS, DECAY = 5, (32, 24), 12, 0.05
COVERAGE = QUANTILES[-1] - QUANTILES[0]
CREDIT = "Fitted to LCDB 1.0 by Mohr, Viering, Loog and van Rijn (MIT licence)."


@dataclass(frozen=True)
class Cuts:
    """Each curve cut off at each size. A cut that is not `is_whole` lacks some of its inputs."""

    features: Floats
    level: Floats
    scale: Floats
    truth: Floats
    baseline: Floats
    family: Ints
    metric: Ints
    is_whole: Flags


def cut_curves(folder: Path) -> Cuts:
    rng, rows, families = stream(0), [], dict[str, int]()
    for which, metric in enumerate(CALIBRATED):
        frame = pd.read_csv(folder / f"lcdb_{metric}.csv.gz").sort_values("size")
        for _, curve in frame.groupby(["openmlid", "learner"]):
            family = families.setdefault(curve["family"].iloc[0], len(families))
            sizes, score, sd, train, truth = (
                curve[["size", "score", "sd", "train", "truth"]].to_numpy().T
            )
            for last in range(forecast.FEWEST_POINTS - 1, len(sizes) - 1):
                wanted = np.log(sizes[last] * TIMES)
                future = np.interp(wanted, np.log(sizes), truth)
                future[wanted > np.log(sizes[-1] * 1.03)] = np.nan
                # Users' curves have wider steps, start later, and may lack the spread or the
                # training score.
                thinned = np.arange(last, -1, -rng.choice([1, 2, 2, 3]))[: rng.integers(3, 14)][
                    ::-1
                ]
                for kept, is_whole in ((np.arange(last + 1), True), (thinned, False)):
                    if len(kept) < forecast.FEWEST_POINTS:
                        continue
                    extras = [
                        v[kept] if is_whole or rng.random() < 0.6 else None for v in (sd, train)
                    ]
                    shape = forecast.shape_of(
                        sizes[kept], score[kept], extras[0], extras[1], bool(which)
                    )
                    law = forecast.power_law(sizes[kept], score[kept], TIMES)
                    rows.append(
                        (
                            shape.features,
                            shape.level,
                            shape.scale,
                            future,
                            law,
                            family,
                            which,
                            is_whole,
                        )
                    )
    return Cuts(*(np.array(column) for column in zip(*rows, strict=True)))


def fit_to(cuts: Cuts, among: Flags, seed: int) -> Layers:
    """Large families count for less, so that none dominates."""
    target = ((cuts.truth - cuts.level[:, None]) / cuts.scale[:, None])[among]
    weight = (np.sqrt(cuts.scale / np.bincount(cuts.family)[cuts.family]))[among]
    weights = np.where(np.isnan(target), 0, (weight / weight.mean())[:, None])
    return fit_network(
        cuts.features[among],
        np.tile(np.nan_to_num(target), len(QUANTILES)),
        np.tile(weights, len(QUANTILES)),
        np.repeat(QUANTILES, len(TIMES)),
        hidden=HIDDEN,
        steps=EPOCHS * len(target) // BATCH,
        decay=DECAY,
        rng=stream(seed),
    )


def find_widening(cuts: Cuts, answers: Floats, among: Flags) -> Floats:
    """For each metric and multiple, the stretch at which the band covers what it claims."""
    miss = (cuts.truth - cuts.level[:, None]) / cuts.scale[:, None] - answers[:, 1]
    needed = miss / np.where(
        miss > 0, answers[:, 2] - answers[:, 1] + 1e-9, answers[:, 0] - answers[:, 1] - 1e-9
    )
    return np.array(
        [
            np.nanquantile(needed[among & (cuts.metric == m)], COVERAGE, axis=0)
            for m in range(len(CALIBRATED))
        ]
    )


def main() -> None:
    cuts = cut_curves(Path(sys.argv[1]))
    fold = stream(1).permutation(cuts.family.max() + 1)[cuts.family] % FOLDS
    answers = np.empty((len(fold), len(QUANTILES), len(TIMES)))
    scores = np.empty_like(answers)
    for held in range(FOLDS):
        networks = [fit_to(cuts, fold != held, 10 * held + seed) for seed in range(2)]
        answers[fold == held] = forecast.answers_of(networks, cuts.features[fold == held])
    for held in range(FOLDS):
        own, widening = fold == held, find_widening(cuts, answers, fold != held)[cuts.metric, None]
        scores[own] = forecast.as_scores(
            answers[own], cuts.level[own], cuts.scale[own], widening[own]
        )

    print("score, inputs, times: error in points, the power law's, their ratio, coverage")
    for which, metric in enumerate(CALIBRATED):
        for is_whole in (True, False):
            for at in (2, 4):
                own = (
                    (cuts.metric == which)
                    & (cuts.is_whole == is_whole)
                    & ~np.isnan(cuts.truth[:, at])
                )
                truth, (low, middle, high) = cuts.truth[own, at], scores[own, :, at].T
                ours, theirs = (
                    100 * np.abs(v - truth).mean() for v in (middle, cuts.baseline[own, at])
                )
                covered = ((low <= truth) & (truth <= high)).mean()
                inputs = "whole" if is_whole else "thinned"
                print(
                    f"{metric}, {inputs}, {TIMES[at]}: {ours:.2f} {theirs:.2f} "
                    f"{ours / theirs:.3f} {covered:.1%}"
                )

    everything = np.ones(len(fold), bool)
    networks = [fit_to(cuts, everything, 100 + seed) for seed in range(4)]
    stored = {
        "credit": CREDIT,
        "widening": find_widening(cuts, answers, everything).round(3).tolist(),
        "networks": as_lists(networks),
    }
    resource("forecast.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
