"""Time whole models on Tyne and on LiteRT with XNNPACK, in turn, pinned to one core.

Each round times both engines for about the same while. A model's ratio is the median of its rounds'
ratios, so that a machine whose speed drifts affects both sides alike. LiteRT is called from Python;
the cost of a call, measured on a model of one value, is taken off its times.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT.parent / "shared" / "models"
SUITE = [
    "kws_int8",
    "vww_int8",
    "resnet8_int8",
    "autoencoder_int8",
    "micro_speech_int8",
    "streaming_wakeword_int8",
    "mobilenet_v2_int8",
    "mobilenet_v2_u8",
    "ssd_mobilenet_v1_u8",
    "kws_f32",
    "vww_f32",
    "resnet8_f32",
    "autoencoder_f32",
    "blazeface_short_f16",
    "selfie_segmenter_f16",
    "basic_pitch_f32",
    "keyword_transformer_f32",
    "mnist_lstm_f32",
    "mnist_lstm_int8",
    "kws_hybrid",
    "kws_int16x8",
    "dtln1_dynrange",
    "rnnoise_int8",
    "microwakeword_alexa_int8",
]
ROUND_SECONDS = 0.25


@dataclass(frozen=True)
class Case:
    name: str
    model: Path
    inputs: Sequence[Path]

    @staticmethod
    def find(name: str) -> "Case":
        """A folder with model.tflite and case0/inputN.npy, or the name of one in ../shared/models."""
        folder = Path(name) if Path(name).is_dir() else MODELS / name
        count = len(list(folder.glob("case0/input*.npy")))
        inputs = [folder / "case0" / f"input{index}.npy" for index in range(count)]
        return Case(folder.name, folder / "model.tflite", inputs)


class Peer:
    def __init__(self, case: Case) -> None:
        self.interpreter = Interpreter(str(case.model), num_threads=1)
        self.interpreter.allocate_tensors()
        for details, file in zip(self.interpreter.get_input_details(), case.inputs, strict=True):
            self.interpreter.set_tensor(details["index"], np.load(file))

    def median_us(self, runs: int) -> float:
        self.interpreter.invoke()
        times = []
        for _ in range(runs):
            start = time.perf_counter_ns()
            self.interpreter.invoke()
            times.append(time.perf_counter_ns() - start)
        return statistics.median(times) / 1000


def tyne_median_us(command: Path, case: Case, runs: int) -> float:
    words = [str(command), "bench", str(case.model), "--json", "--runs", str(runs)]
    for file in case.inputs:
        words += ["--input", str(file)]
    return float(json.loads(subprocess.check_output(words))["median_us"])


def runs_for_a_round(microseconds: float) -> int:
    return max(7, round(ROUND_SECONDS * 1e6 / microseconds))


def compare(command: Path, case: Case, rounds: int, call_us: float) -> str:
    peer = Peer(case)
    peer_runs = runs_for_a_round(peer.median_us(5))
    tyne_runs = runs_for_a_round(tyne_median_us(command, case, 5))
    theirs, ours = [], []
    for _ in range(rounds):
        theirs.append(peer.median_us(peer_runs) - call_us)
        ours.append(tyne_median_us(command, case, tyne_runs))
    ratios = [their / our for their, our in zip(theirs, ours, strict=True)]
    return (
        f"| {case.name} | {statistics.median(ours):.1f} | {statistics.median(theirs):.1f} "
        f"| {statistics.median(ratios):.2f} | {min(ratios):.2f} to {max(ratios):.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=SUITE, help=Case.find.__doc__)
    parser.add_argument("--tyne", type=Path, default=ROOT / "build" / "tyne", help="the command")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    if not MODELS.is_dir():
        parser.error(f"the models are read from {MODELS}, which does not exist")

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    smallest = Case.find("sine_f32")
    call_us = Peer(smallest).median_us(20_000)
    described = json.loads(subprocess.check_output([options.tyne, "inspect", smallest.model, "--json"]))
    print(f"Tyne on {described['instruction_set']}; LiteRT {version('ai-edge-litert')}, less {call_us:.1f} us a call\n")
    print("| Model | Tyne, us | LiteRT, us | Times as fast | Over the rounds |\n| --- | --: | --: | --: | --: |")
    for name in options.models:
        print(compare(options.tyne, Case.find(name), options.rounds, call_us), flush=True)


if __name__ == "__main__":
    main()
