"""Arm cores under QEMU, and the instructions that one inference runs on each."""

import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from cases import ROOT, Case

BUILD = ROOT / "build"


class Instruction(NamedTuple):
    address: int
    code: bytes
    function: str


Profile = Counter[Instruction]


class Core(Protocol):
    @property
    def name(self) -> str: ...

    def command(self, case: Case, runs: int) -> Sequence[str] | None:
        """None for a model that was not built for it."""


@dataclass(frozen=True)
class LinuxCore:
    name: str
    emulator: str
    sysroot: str
    program: Path
    flags: Sequence[str] = ()

    def command(self, case: Case, runs: int) -> Sequence[str]:
        bench = ["bench", str(case.model), f"--runs={runs}", *(f"--input={file}" for file in case.inputs), *self.flags]
        return [self.emulator, "-seed", "1", "-cpu", self.name, "-L", self.sysroot, str(self.program), *bench]


@dataclass(frozen=True)
class Microcontroller:
    name: str
    board: str

    def command(self, case: Case, runs: int) -> Sequence[str] | None:
        program = BUILD / self.name / "bench" / "arm" / f"{case.name}_{runs}"
        quiet = ["-nographic", "-monitor", "none", "-serial", "none", "-nic", "none"]
        rest = ["-semihosting-config", "enable=on,target=native", "-kernel", str(program)]
        return ["qemu-system-arm", "-M", self.board, *quiet, *rest] if program.exists() else None


def all_cores(flags: Sequence[str]) -> list[Core]:
    return [
        LinuxCore("cortex-a7", "qemu-arm", "/usr/arm-linux-gnueabihf", BUILD / "armhf" / "tyne", flags),
        *(
            LinuxCore(name, "qemu-aarch64", "/usr/aarch64-linux-gnu", BUILD / "aarch64" / "tyne", flags)
            for name in ["cortex-a53", "cortex-a76", "max"]
        ),
        Microcontroller("cortex-m4", "mps2-an386"),
        Microcontroller("cortex-m55", "mps3-an547"),
    ]


def count(command: Sequence[str]) -> Profile:
    with tempfile.NamedTemporaryFile("r") as counts:
        plugin = f"{BUILD / 'bench' / 'libtyne_counter.so'},out={counts.name}"
        subprocess.run([command[0], "-plugin", plugin, *command[1:]], check=True, stdout=subprocess.DEVNULL)
        profile = Profile()
        for runs, address, code, function in map(str.split, counts):
            profile[Instruction(int(address), bytes.fromhex(code), function)] += int(runs)
        return profile


def one_inference(core: Core, case: Case) -> Profile | None:
    """What two runs take more than one."""
    once, twice = core.command(case, 1), core.command(case, 2)
    return count(twice) - count(once) if once and twice else None
