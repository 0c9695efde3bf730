"""Cut each large table's training rows to a sixteenth, forecast, and compare with the truth.

uv run python -m tests.benchmarks.forecasting
"""

from dataclasses import replace

import numpy as np

from tests.benchmarks.headline import shared_tables
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.jobs import finish
from trainsize_engine.dataset.roles import arrange
from trainsize_engine.execution.local import LocalWorkers
from trainsize_engine.questions.forecast.extrapolation import power_law
from trainsize_engine.questions.rows_needed.measuring import measure_curves
from trainsize_engine.questions.rows_needed.outlook import outlook_of
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.reading.kinds import read_column


def sixteenth(dataset, seed):
    table, groups = dataset.table, dataset.groups
    chosen = stream(seed).permutation(table.rows) < table.rows / 16
    rows = np.flatnonzero(chosen if groups is None else chosen[groups])
    columns = tuple(
        read_column(c.name, c.cells.take(rows), table.options, table.decimal, c.kind)
        for c in table.columns
    )
    return arrange(replace(table, columns=columns), replace(dataset.choices, roles=dataset.roles))


def main():
    errors, covered = [], []
    with LocalWorkers() as workers:
        for name, dataset in shared_tables():
            if dataset.table.rows < 8000:
                continue
            for seed in range(3):
                pilot = finish(measure_curves(sixteenth(dataset, seed), CurveSettings(), workers))
                outlook = outlook_of(pilot)
                if outlook is None:
                    print(f"{name}: no forecast")
                    continue
                size = min(16 * outlook.forecast.largest, int(0.8 * len(dataset.used_rows)))
                settings = CurveSettings((outlook.model,), pilot.metric, sizes=(size,), repeats=5)
                whole = finish(measure_curves(dataset, settings, workers))
                truth, times = (
                    whole.by_model[outlook.model].mean()[0],
                    size / outlook.forecast.largest,
                )
                score, low, high = outlook.forecast.at(times)
                seen = pilot.by_model[outlook.model].mean()
                law = power_law(pilot.sizes[: len(seen)], seen, np.array([times]))[0]
                errors.append((abs(score - truth), abs(law - truth)))
                covered.append(low <= truth <= high)
                print(
                    f"{name}, {outlook.model}: {seen[-1]:.3f} now, {score:.3f} forecast "
                    f"({low:.3f} to {high:.3f}), {truth:.3f} true",
                    flush=True,
                )
    ours, theirs = 100 * np.mean(errors, axis=0)
    print(f"mean error {ours:.2f}, power law {theirs:.2f}; {sum(covered)} of {len(covered)} held")


if __name__ == "__main__":
    main()
