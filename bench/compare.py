"""Time whole models on Tyne, LiteRT with XNNPACK, ONNX Runtime and TensorFlow Lite Micro, in turn.

Each round times the engines for about the same while. A model's ratio is the median of its rounds' ratios to the
fastest peer, so that a machine whose speed drifts affects all sides alike.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import chart
from cases import MODELS, ROOT, SUITES, Case
from engines import Engine, Timing, Tyne, installed_peers

ROUND_US = 250_000
# A peer that is this much slower than the best in a trial run is timed for one round only.
HOPELESS = 3


@dataclass(frozen=True)
class Rounds:
    timings: Sequence[Timing]

    def median_of(self, field: str) -> float:
        return float(median(getattr(timing, field) for timing in self.timings))

    @property
    def us(self) -> float:
        return self.median_of("median_us")

    def times_as_fast_as(self, other: "Rounds") -> list[float]:
        pairs = zip(self.timings, other.timings, strict=False)
        return sorted(theirs.median_us / ours.median_us for ours, theirs in pairs)


def race(case: Case, ours: Sequence[Engine], peers: Sequence[Engine], rounds: int) -> dict[str, Rounds]:
    """By the name of each engine that can run the model."""
    trials = {engine: trial for engine in [*ours, *peers] if (trial := engine.time(case, 1))}
    best = min(trials[peer].median_us for peer in peers if peer in trials)
    timings: dict[Engine, list[Timing]] = {engine: [] for engine in trials}
    for index in range(rounds):
        for engine, trial in trials.items():
            if index > 0 and engine in peers and trial.median_us > HOPELESS * best + 50:
                continue
            runs = max(3, round(ROUND_US / max(trial.median_us, 2)))
            timings[engine].append(engine.time(case, runs) or trial)
    return {engine.name: Rounds(taken) for engine, taken in timings.items()}


class Ratios(NamedTuple):
    to_litert: float
    to_fastest: Sequence[float]  # in each round


class Table:
    def __init__(self, tyne: Tyne) -> None:
        self.tyne = tyne
        self.ours = [tyne] if tyne.threads == 1 else [tyne, replace(tyne, threads=1, name="Alone")]
        self.peers = installed_peers(tyne.threads)
        self.shown: list[Engine] = [tyne, *self.peers]
        self.target = tyne.report(Case.find("sine_f32"))["instruction_set"]
        self.limits = tyne.limits(self.target)

    def print_head(self) -> None:
        limits = " and ".join(f"{rate / 1e9:.0f} G {kind}" for kind, rate in self.limits.items())
        print(f"Tyne on {self.target}, whose limit is {limits} multiply-adds a second on a core")
        for peer in self.peers:
            print(f"{peer.name} {peer.version}, less {peer.call_us:.1f} us a call")
        columns = [engine.name for engine in self.shown]
        columns += ["Times LiteRT", "Times fastest", "Range", "Of limit", "First result, ms", "Memory, MB"]
        columns += ["Times one thread"] if len(self.ours) > 1 else []
        print(f"\n| Model | {' | '.join(columns)} |\n| --- |{' --: |' * len(columns)}")

    def print_row(self, case: Case, rounds: int) -> Ratios:
        results = race(case, self.ours, self.peers, rounds)
        ours = results[self.tyne.name]
        fastest = min((results[peer.name] for peer in self.peers if peer.name in results), key=lambda peer: peer.us)
        ratios = ours.times_as_fast_as(fastest)
        limit = self.limits["float" if case.is_float else "integer"] * self.tyne.threads
        rate = self.tyne.report(case)["multiply_adds"] * 1e6 / ours.us
        cells = [f"{results[it.name].us:.1f}" if it.name in results else "" for it in self.shown]
        to_litert = median(ours.times_as_fast_as(results["LiteRT"]))
        cells += [
            f"{to_litert:.2f}",
            f"{median(ratios):.2f}",
            f"{ratios[0]:.2f} to {ratios[-1]:.2f}",
            f"{rate / limit:.0%}",
        ]
        for field in ["first_result_us", "growth_kb"]:
            cells.append(f"{ours.median_of(field) / 1000:.1f} / {fastest.median_of(field) / 1000:.1f}")
        cells += [f"{median(ours.times_as_fast_as(results[alone.name])):.2f}" for alone in self.ours[1:]]
        print(f"| {case.name} | {' | '.join(cells)} |", flush=True)
        return Ratios(to_litert, ratios)

    def print_suite(self, suite: str, names: Sequence[str], rounds: int) -> Mapping[str, Sequence[float]]:
        rows = {case.name: self.print_row(case, rounds) for case in map(Case.find, names)}
        means = map(
            geometric_mean, zip(*((row.to_litert, median(row.to_fastest)) for row in rows.values()), strict=True)
        )
        cells = [""] * len(self.shown) + [f"**{mean:.2f}**" for mean in means]
        print(f"| **{suite}, geometric mean** | {' | '.join(cells)} |")
        return {name: row.to_fastest for name, row in rows.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=Case.find.__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder with the command")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=1, help="for every engine; Tyne is also timed on one")
    parser.add_argument("--instruction-set", help="Tyne's; the default is the best")
    parser.add_argument("--chart", type=Path, default=ROOT / "build" / "speed.svg")
    options = parser.parse_args()
    if not MODELS.is_dir():
        parser.error(f"the models are read from {MODELS}, which does not exist")

    table = Table(Tyne(options.build, options.instruction_set, options.threads))
    table.print_head()
    suites = {"These": options.models} if options.models else SUITES
    ratios = {suite: table.print_suite(suite, names, options.rounds) for suite, names in suites.items()}
    chart.draw(ratios, f"Tyne on {table.target}; threads: {options.threads}", options.chart)
    print(f"\nTimes are in us. A pair is Tyne's, then the fastest peer's. The chart is {options.chart}")


if __name__ == "__main__":
    main()
