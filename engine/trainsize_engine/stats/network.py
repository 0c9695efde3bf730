"""Small fitted networks, evaluated with numpy."""

from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Floats

Layers = list[tuple[Floats, Floats]]


def apply(networks: list[Layers], features: Floats) -> Floats:
    """The networks' mean outputs for each row of features. Hidden units are tanh."""
    answers = []
    for layers in networks:
        values = features
        for weights, bias in layers[:-1]:
            values = np.tanh(values @ weights + bias)
        answers.append(values @ layers[-1][0] + layers[-1][1])
    mean: Floats = np.mean(answers, axis=0)
    return mean


def read_networks(stored: Any) -> list[Layers]:
    """From nested lists, as JSON holds them."""
    return [[(np.array(weights), np.array(bias)) for weights, bias in each] for each in stored]
