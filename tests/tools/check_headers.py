"""Compile models to headers, build them into one program with a plain compiler command, and check their goldens."""

import argparse
import json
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
void pipe_through(std::index_sequence<Input...>) {
  const auto network = std::make_unique<Network>();
  const auto bytes = [](auto view) { return sizeof *view.data() * view.shape().size(); };
  const auto read = [&](auto view) { tyne::expects(std::fread(view.data(), bytes(view), 1, stdin) == 1); };
  const auto write = [&](auto... views) { (std::fwrite(views.data(), bytes(views), 1, stdout), ...); };
  (read(network->template input<Input>()), ...);
  std::apply(write, std::tuple(network->run()));
}

int main() {
RUNS}
"""


def arrays(case, stem):
    return [np.load(case / f"{stem}{index}.npy") for index in range(len(list(case.glob(f"{stem}*.npy"))))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("tyne")
    parser.add_argument("--packed", action="store_true", help="for this machine's instruction set")
    parser.add_argument("models", nargs="+", type=Path, help="folders with model.tflite and caseN/")
    options = parser.parse_args()
    cases = [(f"m{index}", case) for index, model in enumerate(options.models) for case in sorted(model.glob("case*"))]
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
        call = "  pipe_through<{0}::Network>(std::make_index_sequence<{0}::input_names.size()>());\n"
        Path(folder, "main.cpp").write_text(
            includes + MAIN.replace("RUNS", "".join(call.format(name) for name, _ in cases))
        )
        Path(folder, "other.cpp").write_text('#include "m0.hpp"\nvoid run(m0::Network& network) { network.run(); }\n')
        subprocess.run([options.compiler, *FLAGS, "main.cpp", "other.cpp"], cwd=folder, check=True)
        inputs = b"".join(array.tobytes() for _, case in cases for array in arrays(case, "input"))
        outputs = subprocess.check_output(f"{folder}/a.out", input=inputs)

    for _, case in cases:
        for golden in arrays(case, "output"):
            got, outputs = np.frombuffer(outputs[: golden.nbytes], golden.dtype), outputs[golden.nbytes :]
            tolerance = 1e-4 * np.abs(golden).max() if golden.dtype.kind == "f" else 0
            np.testing.assert_allclose(got, golden.ravel().astype(float), rtol=0, atol=tolerance, err_msg=str(case))
    assert not outputs
    print(f"{len(cases)} passed, 0 failed")


if __name__ == "__main__":
    main()
