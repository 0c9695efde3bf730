"""Which model is better, in words, as charts and as a table of tests."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, Cell, Number, decimal
from trainsize_engine.cards.chart import INK, MUTED, Axis, Chart, Mark, Series, Style
from trainsize_engine.cards.scores import in_subjects
from trainsize_engine.cards.statistical_tests import TESTS, named_details
from trainsize_engine.core import words
from trainsize_engine.questions.comparison.ranking import Outcome, Pair, Ranking
from trainsize_engine.questions.comparison.settings import Inference, Test
from trainsize_engine.stats.score_tables import bonferroni_dunn_q, nemenyi_q, rank_error
from trainsize_engine.stats.significance import Significance

_MOST_PAIRS_DRAWN, _MOST_SENTENCES = 15, 5


@dataclass(frozen=True)
class Contest:
    """A ranking with the words for it. Differences are in points unless the scale is unknown."""

    ranking: Ranking
    inference: Inference
    label: Callable[[str], str]
    in_sentence: Callable[[str], str]
    colour: Callable[[str], str]
    score_name: str
    cases: str
    cases_per_subject: float | None = None
    more_cases_help: bool = True

    @property
    def in_points(self) -> bool:
        return self.ranking.margin is not None

    @property
    def allowance(self) -> str:
        pairs = len(self.ranking.pairs)
        return f"The intervals and p values allow for {pairs} comparisons." if pairs > 1 else ""

    def amount(self, difference: float) -> str:
        return words.points(difference) if self.in_points else f"{difference:.3g}".replace("-", "−")

    def interval(self, pair: Pair) -> str:
        if math.isinf(pair.interval[1]) or (self.in_points and pair.interval == (-1, 1)):
            return f"too few {self.cases} for an interval"
        low, high = (self.amount(round(end, 9)).split()[0] for end in pair.interval)
        return f"{confidence_text(self.inference)} interval {low} to {high}"


def confidence_text(inference: Inference) -> str:
    return f"{100 * inference.level.confidence:g}%"


def p_cell(p: float) -> Cell:
    return Number(p, "< 0.001" if p < 0.001 else f"{p:.3f}")


def verdict_words(contest: Contest) -> tuple[str, list[str]]:
    ranking, pair = contest.ranking, contest.ranking.closest
    first, second = contest.label(pair.first), contest.in_sentence(pair.second)
    gap, interval = contest.amount(pair.difference.value), contest.interval(pair)
    p = _p_text(pair.corrected_p)
    also = _also_shown(contest)
    if pair.outcome is Outcome.BETTER:
        sentences = [f"Judged by {contest.score_name}; {p}.", *also]
        if ranking.margin and pair.interval[1] < ranking.margin:
            sentences.append(
                f"The lead is real, but under your margin of {words.points(ranking.margin)}."
            )
        return f"{first} beat {second} by {gap} ({interval})", sentences
    lead = f"The difference in {contest.score_name} is {gap} ({interval}; {p})."
    if pair.outcome is Outcome.EQUIVALENT:
        if pair.difference.error == 0:
            return "The scores are identical", [
                f"{first} and {second} tie on all {pair.cases:,} {contest.cases}.",
                *also,
            ]
        margin = words.points(ranking.margin or 0)
        return f"{first} and {second} are equivalent", [
            lead,
            f"That lies within your margin of {margin}.",
            *also,
        ]
    sentences = [lead, "That does not mean that they are the same."]
    if pair.is_identical:
        sentences.insert(0, f"They never disagree on these {pair.cases:,} {contest.cases}.")
    needed = pair.cases_to_decide(contest.inference, ranking.margin)
    if not contest.more_cases_help:
        sentences.append("More folds would add little: it takes more data.")
    elif math.isfinite(needed):
        outcome = "decide between these two, if the difference holds"
        if ranking.margin and 2 * pair.difference.value < ranking.margin:
            outcome = f"show whether these two are within {words.points(ranking.margin)}"
        sentences.append(
            f"Roughly {words.round_up(needed):,} {contest.cases}"
            f"{in_subjects(needed, contest.cases_per_subject)} would {outcome}; there are "
            f"{pair.cases:,}."
        )
    return (
        f"Not enough evidence to choose between {contest.in_sentence(pair.first)} and {second}",
        [*sentences, *also],
    )


def _also_shown(contest: Contest) -> list[str]:
    """The other pairs that differ, the leader's open ones, and the test of all models at once."""
    ranking, sentences = contest.ranking, []
    others = [pair for pair in ranking.pairs if pair is not ranking.closest]
    for name in ranking.scores:
        own = [pair for pair in others if pair.first == name]
        if beaten := [contest.in_sentence(p.second) for p in own if p.outcome is Outcome.BETTER]:
            again = name == ranking.leader and ranking.outcome is Outcome.BETTER
            sentences.append(
                f"{contest.label(name)} {'also beat' if again else 'beat'} "
                f"{words.listed(beaten, 9)}."
            )
        undecided = [
            contest.in_sentence(p.second) for p in own if p.outcome is Outcome.NOT_ENOUGH_EVIDENCE
        ]
        if undecided and name == ranking.leader:
            sentences.append(
                f"It is too close to call between {contest.in_sentence(name)} and "
                f"{words.listed(undecided, 9, 'or')}."
            )
    sentences = sentences[:_MOST_SENTENCES]
    for test in ranking.overall[:1] if ranking.outcome is not Outcome.BETTER else ():
        name = "Friedman's test" if test.test == "iman-davenport" else TESTS[test.test].name
        shown = (
            "the models do differ" if test.p < contest.inference.alpha else "no difference is shown"
        )
        sentences.append(f"Taken all together, {shown} ({name}, {_p_text(test.p)}).")
    return sentences


def _p_text(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{p_cell(p)}"


def contest_cards(contest: Contest) -> list[Card]:
    cards = [_differences_card(contest), _tests_card(contest)]
    return [*cards, _ranks_card(contest)] if contest.ranking.mean_ranks else cards


def _differences_card(contest: Contest) -> Card:
    ranking = contest.ranking
    scale = 100 if contest.in_points else 1
    drawn = [pair for pair in ranking.pairs if pair.first == ranking.leader][:_MOST_PAIRS_DRAWN]
    series = []
    for place, pair in enumerate(reversed(drawn)):
        name, colour = contest.label(pair.second), contest.colour(pair.second)
        ends, middle = (
            scale * np.array(pair.interval),
            np.array([scale * pair.difference.value]),
        )
        series += [
            Series(f"{name}, interval", ends, np.full(2, place), colour, named=False),
            Series(_OF_THE_RIVAL[pair.outcome], middle, np.full(1, place), colour, Style.DOTS),
        ]
    marks = [Mark(0, "tie", INK)]
    if ranking.margin:
        marks.append(Mark(scale * ranking.margin, "margin"))
    leader = contest.in_sentence(ranking.leader)
    chart = Chart(
        Axis(
            f"Lead of {words.shortened(leader, 50)}" + (", in points" if contest.in_points else "")
        ),
        Axis("", names=tuple(contest.label(pair.second) for pair in reversed(drawn))),
        tuple(series),
        tuple(marks),
    )
    rows = tuple(
        (
            contest.label(pair.first),
            contest.label(pair.second),
            *(
                decimal(scale * v if math.isfinite(v) else None, 2 if contest.in_points else 3)
                for v in (pair.difference.value, *pair.interval)
            ),
            _VERDICTS[pair.outcome],
        )
        for pair in ranking.pairs
    )
    sentence = (
        f"Each dot is the lead in {contest.score_name} over one model, and its line the "
        f"{confidence_text(contest.inference)} interval."
    )
    table = CardTable(("Model", "Against", "Lead", "From", "To", "Verdict"), rows)
    title = "How far apart the models are"
    return Card("differences", title, (sentence,), chart, table, contest.allowance)


_VERDICTS = {
    Outcome.BETTER: "the first is better",
    Outcome.EQUIVALENT: "equivalent",
    Outcome.NOT_ENOUGH_EVIDENCE: "undecided",
}
_OF_THE_RIVAL = _VERDICTS | {Outcome.BETTER: "beaten"}


def _details(test: Significance) -> str:
    if test.test != Test.MCNEMAR:
        return "; ".join(f"{name} = {value:.4g}" for name, value in named_details(test).items())
    own = test.details
    return (
        f"By χ², {_p_text(own['chi_square_p'])}; without continuity correction, χ² = "
        f"{own['uncorrected']:.2f} and {_p_text(own['its_p'])}; mid-{_p_text(own['mid_p'])}"
    )


def _tests_card(contest: Contest) -> Card:
    ranking, inference = contest.ranking, contest.inference

    def line(test: Significance, models: str, corrected_p: Cell = "") -> tuple[Cell, ...]:
        statistic = "∞" if math.isinf(test.statistic) else decimal(test.statistic, 4)
        return TESTS[test.test].name, models, statistic, p_cell(test.p), corrected_p, _details(test)

    rows = [line(test, "All") for test in ranking.overall]
    for pair in ranking.pairs:
        models = f"{contest.label(pair.first)} – {contest.label(pair.second)}"
        rows.append(line(pair.tests[0], models, p_cell(pair.corrected_p)))
        rows += [line(test, models) for test in pair.tests[1:]]
    headers = ("Test", "Models", "Statistic", "p", "Corrected p", "Details")
    kept = [at for at in range(len(headers)) if at != 4 or len(ranking.pairs) > 1]
    key = ranking.pairs[0].tests[0].test
    deciding, sources = (
        TESTS[key].name,
        [TESTS[t.test].source for t in (*ranking.pairs[0].tests, *ranking.overall)],
    )
    sentences = [
        f"The verdicts go by the test named “{deciding}”. A large p never means that two models "
        "are the same."
    ]
    sentences += [
        f"{contest.label(pair.first)} and {contest.label(pair.second)}: left out "
        f"{words.count(pair.left_out, 'pair')} with a missing score."
        for pair in ranking.pairs
        if pair.left_out
    ][:6]
    method = (
        f"Pairs of models were compared by a two-sided test ({deciding}) at α = "
        f"{inference.alpha:.3g}"
    )
    if len(ranking.pairs) > 1:
        method += f", with {inference.correction.title()}'s correction"
        sources.append(inference.correction)
    if ranking.overall:
        method += f", beside a test of all at once ({TESTS[ranking.overall[0].test].name})"
    method += ". Each interval holds the differences that its pair's test does not reject."
    if key == Test.MCNEMAR:
        sources.append("fay")
    if key == Test.WILCOXON:
        method += " A lead is the shift that this test estimates (Hodges and Lehmann)."
    if ranking.margin:
        method += (
            " Two models count as equivalent if the interval of their difference lies within "
            f"{words.points(ranking.margin)} (δ)."
        )
    table = CardTable(
        tuple(headers[at] for at in kept), tuple(tuple(r[at] for at in kept) for r in rows)
    )
    return Card(
        "tests",
        "Statistical tests",
        tuple(sentences),
        table=table,
        method=method,
        sources=tuple(sources),
    )


def _ranks_card(contest: Contest) -> Card:
    """A critical-difference diagram, with a row for each model so that names never collide."""
    ranking, alpha = contest.ranking, contest.inference.alpha
    ranks = ranking.mean_ranks or {}
    error = rank_error(len(ranks), ranking.ranked_sets)
    critical = nemenyi_q(len(ranks), alpha) * error
    order = sorted(ranks, key=lambda name: -ranks[name])
    series = []
    for place, name in enumerate(order):
        ends, colour = ranks[name] + np.array([-critical, critical]) / 2, contest.colour(name)
        series += [
            Series(contest.label(name), ends, np.full(2, place), colour, named=False),
            Series(
                f"{ranks[name]:.2f}", np.array([ranks[name]]), np.full(1, place), colour, Style.DOTS
            ),
        ]
    chart = Chart(
        Axis("Mean rank (1 is best)", spans=(1, len(ranks))),
        Axis("", names=tuple(map(contest.label, order))),
        tuple(series),
        (Mark(ranks[order[-1]] + critical / 2, "reach of the best", MUTED),),
    )
    sentences = (
        f"Each line is as long as Nemenyi's critical difference, {critical:.2f}: two models differ "
        "where their lines do not overlap.",
        "Against one model named in advance it is "
        f"{bonferroni_dunn_q(len(ranks), alpha) * error:.2f} (Bonferroni-Dunn).",
    )
    rows = tuple((contest.label(name), decimal(ranks[name], 2)) for name in reversed(order))
    return Card(
        "ranks", "Critical differences", sentences, chart, CardTable(("Model", "Mean rank"), rows)
    )
