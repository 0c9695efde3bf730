"""Wording that several of this question's cards share."""

from trainsize_engine.cards.scores import NAMES, in_sentence, in_subjects, score_cell
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.planning import ModelPlan
from trainsize_engine.questions.rows_needed.advice import Advice, Need
from trainsize_engine.questions.rows_needed.content_projection import learns_from_contents
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.projection import HORIZON, measured_share
from trainsize_engine.questions.rows_needed.verdict import Answer


def named(model: str) -> str:
    return in_sentence(MODELS[model].label)


def amount(curves: Curves, rows: int) -> str:
    return f"{rows:,} rows{in_subjects(rows, curves.subjects and curves.rows / curves.subjects)}"


def held(curves: Curves) -> str:
    return f"{curves.rows:,}" + (f" ({curves.subjects:,} subjects)" if curves.subjects else "")


def likely_range(curves: Curves, need: Need) -> str:
    low, high = need.likely
    if need.rows <= words.round_up(curves.sizes[0]):
        return "That is the smallest size tried, so fewer may do"
    if low < high and curves.subjects:
        fewest, most = (words.round_up(end * curves.subjects / curves.rows) for end in need.likely)
        return f"Likely between {low:,} and {high:,} ({fewest:,} to {most:,} subjects)"
    return f"Likely between {low:,} and {high:,}" if low < high else "The repeats agree on that"


def gain_range(gains: Floats) -> str:
    """From the low, likely and high gain."""
    low, _, high = (100 * gains).tolist()
    if high < 0.1:
        return "under 0.1 points"
    first, last = (f"{round(value, 0 if low >= 1.5 else 1):g}" for value in (low, high))
    return f"about {last} points" if first == last else f"{first} to {last} points"


def today_range(curves: Curves, answer: Answer) -> str:
    low, high = (score_cell(curves.metric, edge) for edge in answer.interval)
    return f"{score_cell(curves.metric, answer.best_score)} (95% interval {low} to {high})"


def riley_inputs(plan: ModelPlan) -> str:
    return (
        f"{words.count(plan.parameters, 'parameter')}, a prevalence of {plan.prevalence:.1%} and "
        f"an AUC of {plan.auc:.2f} (as measured, rounded down)"
    )


def number_method(curves: Curves, advice: Advice) -> str:
    largest = advice.measured.largest
    aim = (
        "The number is the least size at which some model comes within "
        f"{words.points(curves.settings.within)} of the best {NAMES[curves.metric]} at "
        f"{max(largest, HORIZON):,} training rows."
    )
    if not advice.is_projected:
        return (
            f"{aim} It is read off smoothed, non-decreasing learning curves, with one standard "
            "error (at most a quarter of that) to spare. "
            "Its range holds 80% of the sizes that the repeats make "
            "plausible, with Nadeau and Bengio's correction for shared rows."
        )
    blend = ", and averaged with the size that the curves show" if measured_share(largest) else ""
    if learns_from_contents(curves):
        return (
            f"{aim} It was projected from learning curves up to {largest:,} rows, with errors that "
            f"fall by a steady factor for each doubling{blend}. That factor was fitted to samples "
            "of four public sets of texts and pictures."
        )
    return (
        f"{aim} It was projected from learning curves up to {largest:,} rows, by a model fitted to "
        f"small samples of large public tables whose true curves are known{blend}. On tables left "
        "out of that fit, the ranges held the true size and gain about 8 times in 10."
    )
