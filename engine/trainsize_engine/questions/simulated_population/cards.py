"""The simulated population and the paper's experiment, in words and as charts."""

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, percent, whole
from trainsize_engine.cards.chart import Axis, Chart, Series, Style
from trainsize_engine.cards.scores import in_sentence
from trainsize_engine.core import words
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.collecting import collecting_cards, size_marks
from trainsize_engine.questions.representative_size import rounded_size
from trainsize_engine.questions.simulated_population.run import (
    TEST_ROWS,
    TRAINING_SAMPLES,
    Population,
)
from trainsize_engine.stats.curves import score_at


def population_cards(result: Population) -> list[Card]:
    settings, remarks = result.settings, []
    remarks.append(
        f"The population is simulated: attributes with {words.listed(settings.attributes, 14)} "
        f"values, and random shares (seed {settings.population_seed})."
    )
    if rare := result.rare:
        remarks.append(
            f"One very rare combination, values ({', '.join(map(str, rare.values))}), holds "
            "about 1 "
            f"row in {words.round_up(1 / rare.share):,} and drives the size. Ignoring cases rarer "
            f"than λ = {words.number_text(rare.threshold)} would bring it to "
            f"{rounded_size(rare.size):,}."
        )
    cards = collecting_cards(result.collecting, tuple(remarks))
    return [cards[0], *_experiment_cards(result), *cards[1:]] if result.sizes else cards


def _experiment_cards(result: Population) -> list[Card]:
    sizes, answer = np.array(result.sizes), result.collecting.answer
    size = answer.size if answer and answer.size else int(sizes[-1])
    cards = []
    for key, title, label, measure in (
        ("means", "Figure 2: the share correct", "Mean correct", np.mean),
        (
            "spreads",
            "Figure 3: its spread between samples",
            "Standard deviation",
            lambda v, axis: np.std(v, axis, ddof=1),
        ),
    ):
        values = {
            MODELS[name]: np.asarray(measure(scores, axis=1))
            for name, scores in result.correct.items()
        }
        series = tuple(
            Series(m.label, sizes, v, m.colour, Style.JOINED_DOTS) for m, v in values.items()
        )
        found = "; ".join(
            f"{in_sentence(m.label)} {percent(v[0])}, {percent(float(score_at(v, sizes, size)))} "
            f"and {percent(v[-1])}"
            for m, v in values.items()
        )
        lowest = min(v.min() for v in values.values())  # the label of the size goes below it
        sentence = f"At {sizes[0]:,}, {rounded_size(size):,} and {sizes[-1]:,} rows: {found}."
        rows = zip(
            map(whole, sizes), *([percent(x) for x in v] for v in values.values()), strict=True
        )
        cards.append(
            Card(
                key,
                title,
                (sentence,) if sizes[-1] > size else (),
                Chart(
                    Axis("Training rows", log=True),
                    Axis(label, percent=True, spans=(lowest - 0.14 * np.ptp([*values.values()]),)),
                    series,
                    size_marks(result.collecting),
                ),
                CardTable(("Rows", *(model.label for model in values)), tuple(rows)),
                f"For each size, {TRAINING_SAMPLES} training samples were drawn from the "
                f"population, and each model was tested on the same {TEST_ROWS:,} rows. The last "
                "attribute is the class.",
            )
        )
    return cards
