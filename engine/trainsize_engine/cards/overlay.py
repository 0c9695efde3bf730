"""Draw an earlier run's curves over the present ones."""

from collections.abc import Sequence
from dataclasses import replace

from trainsize_engine.cards.card import Card
from trainsize_engine.cards.chart import Style


def drawn_over(cards: Sequence[Card], earlier: Sequence[Card]) -> list[Card]:
    """Only charts that show the same thing on the same axes are joined."""
    charts = {card.key: card.chart for card in earlier if card.chart and not card.chart.y.names}
    joined = []
    for card in cards:
        own, old = card.chart, charts.get(card.key)
        if own and old and (own.x.label, own.y.label) == (old.x.label, old.y.label):
            lines = tuple(
                replace(s, label=f"Earlier: {s.label}", style=Style.DASHED, low=None, high=None)
                for s in old.series
                if s.style in (Style.LINE, Style.JOINED_DOTS)
            )
            card = replace(card, chart=replace(own, series=(*own.series, *lines)))
        joined.append(card)
    return joined
