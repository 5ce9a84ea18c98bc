"""For each model, time the build of its compiled header, and its inferences beside the loaded model's."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from cases import ROOT, Case

FLAGS = ["-std=c++20", "-O2", "-march=native", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
FLAGS += [f"-I{ROOT}/include", f"-I{ROOT}/kernels"]
USER = """#include <cstring>
#include "model.hpp"
model::Network network;
void run_compiled(const void* const* inputs) {
  tyne::simd::unroll<model::input_names.size()>([&](auto index) {
    const auto view = network.input<index>();
    std::memcpy(view.data(), inputs[index], sizeof *view.data() * view.shape().size());
  });
  network.run();
}
"""


def build_cost(compiler: str, source: str, folder: str) -> tuple[float, float]:
    """Compiles to user.o, and returns the seconds of processor time and the peak gigabytes."""
    Path(folder, "user.cpp").write_text(source)
    process = subprocess.Popen([compiler, *FLAGS, "-c", "user.cpp"], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("the header did not compile")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def measure(compiler: str, build: Path, case: Case) -> str:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([build / "tyne", "compile", case.model, "-o", f"{folder}/model.hpp"], check=True)
        seconds, gigabytes = build_cost(compiler, USER, folder)
        libraries = [build / "bench" / "libcompiled_timer.a", build / "tools" / "engine" / "libtyne_engine.a"]
        subprocess.run([compiler, "user.o", *libraries], cwd=folder, check=True)
        times = subprocess.check_output([f"{folder}/a.out", case.model, *case.inputs])
    compiled, loaded = map(float, times.split())
    return (
        f"| {case.name} | {seconds:.1f} | {gigabytes:.2f} | {compiled:.2f} | {loaded:.2f} | {loaded / compiled:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help=Case.find.__doc__)
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="with the command and the engine")
    options = parser.parse_args()
    subprocess.run(["cmake", "--build", options.build, "--target", "compiled_timer"], check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        print(f"tyne.hpp alone: {build_cost(options.compiler, '#include <tyne/tyne.hpp>', folder)[0]:.1f} s\n")
    print("| Model | Build, s | Build, GB | Compiled, us | Loaded, us | Times as fast |\n| --- |" + " --: |" * 5)
    for name in options.models:
        print(measure(options.compiler, options.build.resolve(), Case.find(name)), flush=True)


if __name__ == "__main__":
    main()
