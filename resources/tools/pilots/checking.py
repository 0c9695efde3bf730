"""How right the advice is, on families of tables that its networks were not fitted to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pandas as pd

from pilots.samples import Sample
from trainsize_engine.questions.rows_needed import projection
from trainsize_engine.questions.rows_needed.advice import advise
from trainsize_engine.questions.rows_needed.projection import HORIZON, Fitted
from trainsize_engine.questions.rows_needed.signal import USEFUL_AUC
from trainsize_engine.questions.rows_needed.verdict import Verdict
from trainsize_engine.stats.measures import Metric


@contextmanager
def using(fitted: Fitted) -> Iterator[None]:
    with patch.object(projection, "fitted", lambda: fitted):
        yield


def outcomes(
    samples: Sequence[Sample], unseen: dict[str, Fitted], metric: Metric, within: float = 0.01
) -> pd.DataFrame:
    """A row for each sample. `unseen` has the networks that left out each family."""
    found = []
    for sample in samples:
        curves, truth = sample.curves(metric, within=within), sample.truth(metric)
        with using(unseen[sample.task.family]):
            advice = advise(curves)
        row = {
            "part": sample.part,
            "family": sample.task.family,
            "held": curves.rows,
            "classes": len(sample.saved["class_counts"]),
            "subjects": bool(curves.subjects),
            "is_whole": sample.population["sizes"][-1] == HORIZON,
            "best_auc": sample.truth(Metric.AUC).scores[-1],
            "true": truth.needed(within),
            "left": truth.scores[-1] - truth.at(curves.rows),
            "verdict": advice.verdict if advice else Verdict.CANNOT_TELL,
        }
        if advice and advice.need and advice.outlook:
            low, high = advice.measured.interval
            now, later = truth.at(curves.rows), min(8 * curves.rows, HORIZON)
            least, gain, most = advice.outlook.gain_at(later)
            gained = truth.at(later) - now
            row |= {
                "rows": advice.need.rows,
                "low": advice.need.likely[0],
                "high": advice.need.likely[1],
                "lost": truth.scores[-1] - truth.at(advice.need.rows),
                "today_held": low <= now <= high,
                "score_error": advice.outlook.start.mean + gain - truth.at(later),
                "gained": gained,
                "gain_error": gain - gained,
                "gain_held": least <= gained <= most,
                "gain_width": most - least,
            }
        found.append(row)
    return pd.DataFrame(found)


def figures(own: pd.DataFrame, same_for_all: float) -> dict[str, str]:
    """Of samples of useful tables. One that gets no number counts as a miss of 2× and 3×."""
    told, is_enough = own.dropna(subset="rows"), own["verdict"] == Verdict.ENOUGH
    ours, same = (np.abs(np.log(rows / own["true"])) for rows in (own["rows"], same_for_all))
    holds = (told["low"] <= told["true"]) & (told["true"] <= told["high"])
    usual_gain = (told["gained"] - told["gained"].median()).abs().mean()
    return {
        "samples": str(len(own)),
        "gets a number": f"{len(told) / len(own):.0%}",
        **{
            f"within {times}× ({name})": f"{(errors <= np.log(times)).mean():.0%}"
            for times in (3, 2)
            for name, errors in (("ours", ours), ("of numbers", ours.dropna()), ("same", same))
        },
        "within 3× (same, where ours)": f"{(same[told.index] <= np.log(3)).mean():.0%}",
        "range holds": f"{holds.mean():.0%}",
        "range width": f"{(told['high'] / told['low']).median():.1f}×",
        "false no-signal": str((own["verdict"] == Verdict.NO_SIGNAL).sum()),
        "enough": str(is_enough.sum()),
        "…yet 2 points left": str((is_enough & (own["left"] > 0.02)).sum()),
        "…or lost at the number": str((is_enough & (own["lost"] > 0.02)).sum()),
        "gain error at 8×": f"{100 * told['gain_error'].abs().mean():.2f}",
        "…of the same gain": f"{100 * usual_gain:.2f}",
        "gain band holds": f"{told['gain_held'].mean():.0%}",
        "gain band width": f"{100 * told['gain_width'].median():.1f}",
        "score bias at 8×": f"{100 * told['score_error'].mean():+.2f}",
        "today's interval holds": f"{told['today_held'].mean():.0%}",
    }


def report(samples: Sequence[Sample], unseen: dict[str, Fitted]) -> str:
    every = outcomes(samples, unseen, Metric.AUC)
    is_noise = every["part"].str.startswith("noise")
    real, noise = every[~is_noise & (every["best_auc"] >= USEFUL_AUC)], every[is_noise]
    small = real[real["part"].isin(["125a", "500a"])]
    parts = {
        "125, 500": small,
        "125": real[real["part"].str.startswith("125")],
        "500": small[small["held"] == 500],
        "AUC 0.67+": small[small["best_auc"] >= 0.67],
        "whole": small[small["is_whole"] & ~small["family"].str.startswith("made")],
        "3+ classes": small[small["classes"] > 2],
        "subjects": real[real["subjects"]],
        **{part: real[real["part"] == part] for part in ("small", "middle", "large")},
    }
    same = small["true"].median()
    by_size = {name: figures(own, same) for name, own in parts.items()}
    by_setting = {}
    others = [(metric, 0.01) for metric in Metric if metric is not Metric.AUC]
    for metric, within in (*others, (Metric.AUC, 0.005), (Metric.AUC, 0.02)):
        own = outcomes([samples[at] for at in small.index], unseen, metric, within)
        by_setting[f"{metric} {within}"] = figures(own, own["true"].median())
    return "\n\n".join(
        [
            f"{len({s.task.name for s in samples})} tasks, {len(unseen)} families. "
            f"The same number for everyone is {same:,.0f}.",
            pd.DataFrame(by_size).to_string(),
            pd.DataFrame(by_setting).to_string(),
            f"Of {len(noise)} samples of noise, {noise['rows'].count()} get a number. "
            f"Of those over 400 rows, {noise['rows'][noise['held'] > 400].notna().mean():.1%}. "
            f"Verdicts: {noise['verdict'].map(str).value_counts().to_dict()}",
        ]
    )
