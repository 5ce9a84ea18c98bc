"""Tyne and its peers behind one interface. Every timing is a new process, pinned to the same cores."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Protocol

from cases import ROOT, Case


@dataclass(frozen=True)
class Timing:
    median_us: float
    first_result_us: float
    growth_kb: float  # of the process's peak memory, by loading and running the model


class Engine(Protocol):
    @property
    def name(self) -> str: ...

    def time(self, case: Case, runs: int) -> Timing | None:
        """None for a model that it cannot run."""


def run_pinned(words: Sequence[object], threads: int) -> subprocess.CompletedProcess[str]:
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[-threads:]))
    return subprocess.run(["taskset", "-c", cores, *map(str, words)], capture_output=True, text=True)


def flags(case: Case, runs: int, threads: int) -> list[str]:
    return [f"--runs={runs}", f"--threads={threads}", *(f"--input={file}" for file in case.inputs)]


@dataclass(frozen=True)
class Tyne:
    build: Path
    instruction_set: str | None = None
    threads: int = 1
    name: str = "Tyne"

    def report(self, case: Case, runs: int = 1) -> dict[str, Any]:
        forced = [f"--instruction-set={self.instruction_set}"] if self.instruction_set else []
        printed, peak_kb = self._run("bench", case.model, "--json", *forced, *flags(case, runs, self.threads))
        return {**json.loads(printed), "growth_kb": peak_kb - self._idle_kb}

    def time(self, case: Case, runs: int) -> Timing:
        report = self.report(case, runs)
        return Timing(report["median_us"], report["first_result_us"], report["growth_kb"])

    def limits(self, instruction_set: str) -> dict[str, float]:
        """Multiply-adds a second, "float" and "integer"."""
        return dict(json.loads(run_pinned([self.build / "bench" / f"limit_{instruction_set}"], 1).stdout))

    @cached_property
    def _idle_kb(self) -> int:
        return self._run("--help")[1]

    def _run(self, *words: object) -> tuple[str, int]:
        process = run_pinned(["time", "--format=%M", self.build / "tyne", *words], self.threads)
        if process.returncode != 0:
            raise SystemExit(process.stderr)
        return process.stdout, int(process.stderr.split()[-1])


@dataclass(frozen=True)
class Peer:
    """Its times are less the cost of a call from Python, taken as its whole time on a model of one value."""

    name: str
    package: str
    threads: int = 1

    def time(self, case: Case, runs: int) -> Timing | None:
        report = self._report(case, runs)
        if report is None:
            return None
        return Timing(report["median_us"] - self.call_us, report["first_result_us"], report["growth_kb"])

    @property
    def version(self) -> str | None:
        try:
            return version(self.package)
        except PackageNotFoundError:
            return None

    @cached_property
    def call_us(self) -> float:
        reports = [self._report(Case.find("sine_f32"), 10_000) for _ in range(3)]
        return min(report["median_us"] for report in reports if report is not None)

    def _report(self, case: Case, runs: int) -> dict[str, float] | None:
        model = as_onnx(case) if self.package == "onnxruntime" else case.model
        script = ROOT / "bench" / "peer.py"
        process = run_pinned(
            [sys.executable, script, self.package, model, *flags(case, runs, self.threads)], self.threads
        )
        return dict(json.loads(process.stdout.splitlines()[-1])) if process.returncode == 0 else None


def as_onnx(case: Case) -> Path:
    """Converts it once. The file is empty for a model that tf2onnx cannot convert."""
    converted = ROOT / "build" / "onnx" / f"{case.name}.onnx"
    if not converted.exists() or converted.stat().st_mtime < case.model.stat().st_mtime:
        converted.parent.mkdir(parents=True, exist_ok=True)
        converted.write_bytes(b"")
        words = ["-m", "tf2onnx.convert", "--opset=17", f"--tflite={case.model}", f"--output={converted}"]
        subprocess.run([sys.executable, *words], capture_output=True)
    return converted


def installed_peers(threads: int) -> list[Peer]:
    known = {"LiteRT": "ai-edge-litert", "ONNX Runtime": "onnxruntime", "TFLite Micro": "tflite-micro"}
    peers = [Peer(name, package, threads) for name, package in known.items()]
    return [peer for peer in peers if peer.version is not None]
