"""Finds the hot loops in a profile of AArch64 code, and has llvm-mca estimate their cycles."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from emulation import Instruction, Profile

LLVM_FLAGS = ["-mattr=+dotprod,+fullfp16,+i8mm"]
MULTIPLY = re.compile(r"(sdot|smmla|fmla|smull2?|smlal2)\s+v")


def output_of(command: Sequence[str], text: str) -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@dataclass(frozen=True)
class Loop:
    instructions: Sequence[Instruction]
    rounds: int

    @property
    def cost(self) -> int:
        return self.rounds * len(self.instructions)

    @property
    def function(self) -> str:
        return output_of(["llvm-cxxfilt-22", "--no-params"], self.instructions[0].function).strip()

    @cached_property
    def lines(self) -> Sequence[str]:
        code = " ".join(hex(byte) for instruction in self.instructions for byte in instruction.code)
        listing = output_of(["llvm-mc-22", "--disassemble", "-triple=aarch64", *LLVM_FLAGS], code)
        return [line.strip() for line in listing.splitlines() if ".text" not in line]

    @property
    def multiplies(self) -> int:
        return sum(1 for line in self.lines if MULTIPLY.match(line))

    @property
    def spills(self) -> int:
        """Loads and stores of the stack."""
        return sum(1 for line in self.lines if "[sp" in line)

    def cycles(self, model: str) -> float:
        """Of one round, with everything in the cache."""
        command = ["llvm-mca-22", "-mtriple=aarch64", f"-mcpu={model}", "-iterations=100", *LLVM_FLAGS]
        report = output_of(command, "\n".join(self.lines))
        return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / 100


def branch_back(instruction: Instruction) -> int | None:
    """Where a conditional branch backwards leads."""
    word = int.from_bytes(instruction.code, "little")
    is_conditional = word >> 24 == 0x54 or word >> 25 & 0x3F == 0x1A
    distance = (word >> 5 & 0x7FFFF) - 0x80000
    return instruction.address + 4 * distance if is_conditional and distance >= -0x40000 else None


def inner_loops(profile: Profile) -> Iterator[Loop]:
    """Neighbours that ran equally often, up to a branch back to one of them."""
    for rounds, group in groupby(sorted(profile), key=profile.__getitem__):
        run = list(group)
        for index, instruction in enumerate(run):
            start = branch_back(instruction)
            if start is not None and start >= run[0].address:
                yield Loop([earlier for earlier in run[: index + 1] if earlier.address >= start], rounds)
