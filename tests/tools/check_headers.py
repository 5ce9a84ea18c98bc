"""Compile models to headers, build them into one program with a plain compiler command, and check their goldens."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
FLAGS = ["-std=c++20", "-O1", "-march=native", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
FLAGS += [f"-I{ROOT}/include", f"-I{ROOT}/kernels"]

# Raw inputs come from standard input, and raw outputs go to standard output.
MAIN = """
#include <cstdio>
#include <memory>

template <class Network, std::size_t... Input>
void pipe_through(int steps, std::index_sequence<Input...>) {
  const auto network = std::make_unique<Network>();
  const auto bytes = [](auto view) { return sizeof *view.data() * view.shape().size(); };
  const auto read = [&](auto view) { tyne::expects(std::fread(view.data(), bytes(view), 1, stdin) == 1); };
  const auto write = [&](auto... views) { (std::fwrite(views.data(), bytes(views), 1, stdout), ...); };
  for (int step = 0; step < steps; ++step) {
    (read(network->template input<Input>()), ...);
    std::apply(write, std::tuple(network->run()));
  }
}

int main() {
RUNS}
"""


def arrays(case, stem):
    return [np.load(case / f"{stem}{index}.npy") for index in range(len(list(case.glob(f"{stem}*.npy"))))]


def steps_of(case, stem):
    """A list of arrays for each run."""
    found = arrays(case, stem)
    return list(zip(*found, strict=True)) if case.name.startswith("sequence") else [found]


def one_of_each(folder):
    """A case for each operator, in a type that changes from one to the next."""
    cases = {}
    for case in sorted(folder.glob("*/")):
        cases.setdefault(case.name.rsplit("_", 2)[0], []).append(case)
    return [choices[index * 7 % len(choices)] for index, choices in enumerate(cases.values())]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("tyne")
    parser.add_argument("--packed", action="store_true", help="for this machine's instruction set")
    parser.add_argument("--one-of-each", action="store_true", help="of the operators' cases in one folder")
    parser.add_argument("models", nargs="+", type=Path, help="folders with model.tflite and caseN/ or sequenceN/")
    options = parser.parse_args()
    if options.one_of_each:
        options.models = one_of_each(options.models[0])
    cases = [
        (f"m{index}", case) for index, model in enumerate(options.models) for case in sorted(model.glob("*[0-9]/"))
    ]
    assert cases

    with tempfile.TemporaryDirectory() as folder:
        includes = ""
        for index, model in enumerate(options.models):
            words = [options.tyne, "compile", model / "model.tflite", "-o", f"{folder}/m{index}.hpp"]
            if options.packed:
                report = json.loads(subprocess.check_output([options.tyne, "inspect", words[2], "--json"]))
                words += ["--target", report["instruction_set"]]
            subprocess.run(words, check=True)
            includes += f'#include "m{index}.hpp"\n'
        call = "  pipe_through<{0}::Network>({1}, std::make_index_sequence<{0}::input_names.size()>());\n"
        Path(folder, "main.cpp").write_text(
            includes
            + MAIN.replace("RUNS", "".join(call.format(name, len(steps_of(case, "input"))) for name, case in cases))
        )
        Path(folder, "other.cpp").write_text('#include "m0.hpp"\nvoid run(m0::Network& network) { network.run(); }\n')
        subprocess.run([options.compiler, *FLAGS, "main.cpp", "other.cpp"], cwd=folder, check=True)
        inputs = b"".join(array.tobytes() for _, case in cases for step in steps_of(case, "input") for array in step)
        outputs = subprocess.check_output(f"{folder}/a.out", input=inputs)

    for _, case in cases:
        share = 0.1 if re.search("hybrid|dynrange", case.parent.name) else 1e-4  # as in check-cases
        for golden in (array for step in steps_of(case, "output") for array in step):
            got, outputs = np.frombuffer(outputs[: golden.nbytes], golden.dtype), outputs[golden.nbytes :]
            tolerance = share * np.abs(golden).max() if golden.dtype.kind == "f" else 0
            np.testing.assert_allclose(
                got.astype(float), golden.ravel().astype(float), rtol=0, atol=tolerance, err_msg=str(case)
            )
    assert not outputs
    print(f"{len(cases)} passed, 0 failed")


if __name__ == "__main__":
    main()
