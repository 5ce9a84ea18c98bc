"""Count the instructions of one inference on emulated Arm cores. A count is not a time."""

import argparse
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from cases import Case
from emulation import Profile, all_cores, one_inference
from loops import inner_loops

MODELS = [
    "kws_int8",
    "vww_int8",
    "resnet8_int8",
    "autoencoder_int8",
    "mobilenet_v2_u8",
    "mobilenet_v2_int8",
    "ssd_mobilenet_v1_u8",
    "vww_f32",
    "resnet8_f32",
]
# The pipelines that llvm-mca knows, for the code that each emulated core runs.
PIPELINES = {
    "cortex-a53": ["cortex-a53", "cortex-a72"],
    "cortex-a76": ["neoverse-n1", "cortex-a55"],
    "max": ["neoverse-v1", "cortex-a510"],
}
LEAST_SHARE = 0.01


def print_loops(core: str, profiles: Mapping[str, Profile]) -> None:
    """A loop's share is the mean over the models."""
    shares = Profile()
    for profile in profiles.values():
        scale = 1e12 / profile.total() / len(profiles)
        shares.update({instruction: round(runs * scale) for instruction, runs in profile.items()})
    columns = ["Share", "Instructions", "Multiplies", "Spills", *(f"Cycles, {name}" for name in PIPELINES[core])]
    print(f"\n| Loop on {core} | {' | '.join(columns)} |\n| --- |{' --: |' * len(columns)}")
    for loop in sorted(inner_loops(shares), key=lambda loop: -loop.cost):
        share = loop.cost / shares.total()
        if share >= LEAST_SHARE:
            cycles = [f"{loop.cycles(name):.1f}" for name in PIPELINES[core]]
            cells = [f"{share:.0%}", len(loop.lines), loop.multiplies, loop.spills, *cycles]
            print(f"| `{loop.function}` | {' | '.join(map(str, cells))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, help=Case.find.__doc__)
    parser.add_argument("--core", action="append", choices=[core.name for core in all_cores([])], help="repeatable")
    parser.add_argument("--flag", action="append", default=[], help="for tyne bench; repeatable")
    options = parser.parse_args()
    cores = [core for core in all_cores(options.flag) if not options.core or core.name in options.core]

    profiles: dict[str, dict[str, Profile]] = {core.name: {} for core in cores}
    print(f"| Millions of instructions | {' | '.join(profiles)} |\n| --- |{' --: |' * len(cores)}")
    with ThreadPoolExecutor() as pool:
        for case in map(Case.find, options.models):
            row = list(pool.map(partial(one_inference, case=case), cores))
            cells = [f"{profile.total() / 1e6:.4g}" if profile else "" for profile in row]
            print(f"| {case.name} | {' | '.join(cells)} |", flush=True)
            for core, profile in zip(cores, row, strict=True):
                if profile:
                    profiles[core.name][case.name] = profile
    for name in profiles:
        if name in PIPELINES:
            print_loops(name, profiles[name])


if __name__ == "__main__":
    main()
