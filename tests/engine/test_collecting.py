from dataclasses import replace
from itertools import product

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from tests.tables import dataset_of, mixed, reference
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import finish
from trainsize_engine.core.settings import with_values
from trainsize_engine.dataset.growth import with_appended_rows
from trainsize_engine.features.problem import Examples
from trainsize_engine.models.on_counts import COUNT_MODELS, accuracy_on_counts
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.collecting.cecs import cecs, cecs_limit, cecs_plateau, cecs_spread
from trainsize_engine.questions.collecting.run import collect
from trainsize_engine.questions.collecting.settings import CollectingSettings
from trainsize_engine.questions.representative_size.settings import SweepSettings
from trainsize_engine.questions.simulated_population.run import simulate_population
from trainsize_engine.questions.simulated_population.settings import PopulationSettings
from trainsize_engine.reading.loading import UNFINISHED

RAMP = np.arange(1, 25)
UNDRAWN = with_values(PopulationSettings(), {"collecting.sweep.simulate": False})


@pytest.mark.parametrize(("inputs", "expected"), reference("sweep/cecs"))
def test_cecs(inputs, expected):
    samples = np.array(inputs["sample"]), np.array(inputs["conditioning_sample"])
    assert cecs(*samples, samples[0].sum(), inputs["prior_mu"]) == approx(expected["cecs"])


@pytest.mark.parametrize(("inputs", "expected"), reference("sweep/population"))
def test_the_published_spread(inputs, expected):
    assert cecs_limit(24) == approx(expected["sigma_limit"])
    for size, spread in expected["sigma"].items():
        assert cecs_spread(RAMP, int(size), inputs["prior_mu"]) == approx(spread, abs=1e-4)


@given(
    st.lists(st.integers(1, 99), min_size=3, max_size=3), st.integers(1, 25), st.floats(1.01, 20)
)
def test_the_spread_is_that_of_all_pairs_of_samples_for_any_prior(counts, size, prior):
    samples = np.array(
        [(a, b, size - a - b) for a, b in product(range(size + 1), repeat=2) if a + b <= size]
    )
    chances = stats.multinomial.pmf(samples, size, np.array(counts) / sum(counts))
    values, weights = (
        cecs(*np.broadcast_arrays(samples[:, None], samples), size, prior),
        np.outer(chances, chances),
    )
    variance = (weights * (values - (weights * values).sum()) ** 2).sum()
    assert cecs_spread(np.array(counts), size, prior) == approx(variance**0.5, rel=1e-6)


@pytest.mark.parametrize("size", [10**5, 10**7, 10**9])
def test_floating_point_holds_up_to_the_largest_size(size):
    with mpmath.workdps(60):
        q, p = mpmath.mpf(size), [mpmath.mpf(int(n)) / 300 for n in RAMP]
        f = [mpmath.ff(q, r) for r in range(5)]
        mean = sum((f[2] * a * a + q * a) / ((q + 1) * a) for a in p)
        square = sum(
            (f[4] * a**4 + 6 * f[3] * a**3 + 7 * f[2] * a * a + q * a)
            * sum(mpmath.factorial(r - 2) / mpmath.rf(q + 1, r) / a**r for r in range(2, 30))
            for a in p
        ) + sum(
            (f[4] * a * b + f[3] * (a + b) + f[2]) / ((q + 1) * (q + 2))
            for a, b in product(p, p)
            if a != b
        )
        exact = float((q + 47) / q * mpmath.sqrt(square - mean**2))
    assert cecs_spread(RAMP, size, 2) == approx(exact, rel=1e-5)


def test_the_plateau_lies_past_the_hump():
    plateau = cecs_plateau(RAMP, 2, 0.005)
    off = [
        cecs_spread(RAMP, size, 2) / cecs_limit(24) - 1
        for size in (plateau - 1, plateau, 9 * plateau)
    ]
    assert off[0] > 0.005 >= off[1] > off[2] > 0


def test_simulated_points_follow_the_exact_curve_as_the_pool_and_its_cells_grow():
    settings = CollectingSettings(SweepSettings(("shop", "colour"), outlier_thresholds=(0,)))
    points = finish(collect(dataset_of(mixed(6000)), settings)).points
    assert all(point.pool == 10 * point.size for point in points)
    assert points[0].cells < points[-1].cells
    assert np.mean([point.simulated / point.exact for point in points]) == approx(1, abs=0.03)


def test_it_never_settles_on_a_pool_too_small_to_tell(cli, tmp_path):
    arguments = (
        "sweep",
        tmp_path / "t.csv",
        "--population",
        "--columns",
        "colour",
        "--tolerance",
        0.05,
    )
    mixed(500).to_csv(tmp_path / "t.csv", index=False)
    small = cli(*arguments, "--json")
    assert (small["verdict"], small["pool_needed"]) == ("not-settled", 10 * small["size"])
    assert small["headline"].startswith("Collect about")
    mixed(2 * small["pool_needed"]).to_csv(tmp_path / "t.csv", index=False)
    assert cli(*arguments, "--json")["verdict"] == "settled"
    assert "above 1" in cli(*arguments, "--prior", 1, status=2)


def test_the_size_of_one_population_hardly_depends_on_the_seed():
    runs = [with_values(UNDRAWN, {"collecting.sweep.seed": seed}) for seed in range(20)]
    answers = [finish(simulate_population(settings)).collecting.answer for settings in runs]
    sizes = [answer.size for answer in answers]
    assert all(answer.pool >= 10 * answer.size for answer in answers)
    assert np.ptp(sizes) / np.median(sizes) < 0.15


def test_a_very_rare_cell_is_named():
    settings = min(
        (replace(UNDRAWN, population_seed=s) for s in range(99)), key=lambda s: s.shares().min()
    )
    result = finish(simulate_population(settings))
    assert result.collecting.answer.size > 400_000 > 4 * result.rare.size
    assert (
        np.ravel_multi_index(np.array(result.rare.values) - 1, (2, 2, 3, 2))
        == settings.shares().argmin()
    )


@pytest.mark.parametrize("model", COUNT_MODELS)
def test_training_on_counts_scores_as_training_on_rows(model):
    shape, shares = (2, 2, 3, 2), PopulationSettings().shares()
    samples = np.array([stream(size).multinomial(size, shares) for size in (13, 47, 301, 2001)])
    tested = stream(0).multinomial(2000, shares)

    def rows(counts):
        table = np.repeat(np.indices(shape).reshape(4, -1).T, counts, axis=0)
        return Examples(table[:, :-1].astype(float), table[:, -1], np.array(shape[:-1]), 2)

    test = rows(tested)
    plain = [
        (
            MODELS[model].train(rows(s)).predict_proba(test.inputs).argmax(axis=1) == test.labels
        ).mean()
        for s in samples
    ]
    assert accuracy_on_counts(model, samples.reshape(-1, *shape), tested.reshape(shape)) == approx(
        plain
    )


def test_appended_rows_are_taken_and_other_changes_are_not(tmp_path):
    path, lines = tmp_path / "t.csv", mixed(60).to_csv(index=False).splitlines(keepends=True)
    path.write_text("".join(lines[:41]))
    first = dataset_of(path)
    path.write_text("".join(lines[:51]) + lines[51][:12])
    grown = finish(with_appended_rows(first))
    assert (grown.table.rows, UNFINISHED in grown.notes) == (50, True)
    path.write_text("".join(lines))
    assert finish(with_appended_rows(grown)).table.rows == 60
    for text, cause in (
        (mixed(70, seed=1).to_csv(index=False), "replaced"),
        ("".join(lines[:20]), "replaced"),
        ("".join(lines).replace("shop,", "store,"), "columns"),
    ):
        path.write_text(text)
        with pytest.raises(InputError, match=cause):
            finish(with_appended_rows(grown))
