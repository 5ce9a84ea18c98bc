"""Time one model on another engine, and print JSON as `tyne bench` does.

Each engine gets a process to itself, so that its first load is cold and its crash harms nothing.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Inputs = Sequence[NDArray[Any]]
Run = Callable[[], object]
Load = Callable[[Path, Inputs, int], Run]


def litert() -> Load:
    from ai_edge_litert.interpreter import Interpreter

    def load(model: Path, inputs: Inputs, threads: int) -> Run:
        interpreter = Interpreter(str(model), num_threads=threads)
        interpreter.allocate_tensors()
        for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(details["index"], values)
        run: Run = interpreter.invoke
        return run

    return load


def onnx_runtime() -> Load:
    import onnxruntime

    def load(model: Path, inputs: Inputs, threads: int) -> Run:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(model, options)
        feed = {port.name: values for port, values in zip(session.get_inputs(), inputs, strict=True)}
        return lambda: session.run(None, feed)

    return load


def tflite_micro() -> Load:
    from tflite_micro.python.tflite_micro.runtime import Interpreter

    def load(model: Path, inputs: Inputs, _threads: int) -> Run:
        interpreter = Interpreter.from_file(str(model), arena_size=32 << 20)
        for index, values in enumerate(inputs):
            interpreter.set_input(values, index)
        run: Run = interpreter.invoke
        return run

    return load


ENGINES = {"ai-edge-litert": litert, "onnxruntime": onnx_runtime, "tflite-micro": tflite_micro}


def kilobytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field))


def microseconds(run: Run) -> float:
    start = time.perf_counter_ns()
    run()
    return (time.perf_counter_ns() - start) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("model", type=Path)
    parser.add_argument("--input", type=Path, action="append")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=int, required=True)
    options = parser.parse_args()
    load = ENGINES[options.engine]()
    inputs = [np.load(file) for file in options.input]

    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = kilobytes("VmRSS")
    start = time.perf_counter_ns()
    run = load(options.model, inputs, options.threads)
    run()
    first_result = (time.perf_counter_ns() - start) / 1000
    growth = kilobytes("VmHWM") - before
    median = statistics.median([microseconds(run) for _ in range(options.runs)])
    print(json.dumps({"median_us": median, "first_result_us": first_result, "growth_kb": growth}))


if __name__ == "__main__":
    main()
