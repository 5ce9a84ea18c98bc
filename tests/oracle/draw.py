"""Draws fresh cases with the answers of TensorFlow's reference kernels, for check-cases.

Each family is a module here, with a function draw(cases) that adds one round of cases.
"""

import argparse
import importlib

from model import Cases

FAMILIES = ["elementwise", "movement", "programs", "recurrent", "reductions", "weighted"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder")
parser.add_argument("families", nargs="*", default=FAMILIES)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--rounds", type=int, default=5)
arguments = parser.parse_args()

cases = Cases(arguments.folder, arguments.seed)
for family in arguments.families:
    for _ in range(arguments.rounds):
        importlib.import_module(family).draw(cases)
print(*cases.refused, f"{cases.written} cases written; TensorFlow refused {len(cases.refused)}", sep="\n")
