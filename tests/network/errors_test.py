"""Mistakes in a network are short compile errors. The arguments are the compiler and the tyne command."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMPILER, TYNE = sys.argv[1:]
ROOT = Path(__file__).resolve().parents[2]
MOST_LINES = 25
PROGRAM = """#include "tyne/tyne.hpp"
using namespace tyne;
constexpr Tensor<float, 8, 3, 3, 3> weights{};
constexpr auto definition = [](auto image) {
  auto wrong = MISTAKE;
  return softmax(flatten(relu(wrong) + wrong));
};
Network<definition, Tensor<float, 1, 5, 5, 4>> network;
int main() { network({Tensor<float, 1, 5, 5, 4>{}}); }
"""


class ErrorsTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def errors(self, source):
        (self.folder / "user.cpp").write_text(source)
        words = [COMPILER, "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", f"-I{ROOT}/kernels", "user.cpp"]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertNotEqual(done.returncode, 0)
        self.assertLessEqual(len(done.stderr.splitlines()), MOST_LINES, done.stderr)
        return done.stderr

    def check(self, mistake, message):
        errors = self.errors(PROGRAM.replace("MISTAKE", mistake))
        # Under Clang the sentence comes in several strings.
        self.assertIn(message, re.sub(r'"}, [\w:<>]+{"', " ", errors))
        self.assertIn("user.cpp:5:", errors)

    def test_shape(self):
        self.check(
            "conv2d(weights)(image)", "conv2d: the channels of the input [1,5,5,4] do not fit the weights [8,3,3,3]"
        )

    def test_type(self):
        self.check("image + quantize<QInt8<0.5F>>(image)", "add: cannot mix float32[1,5,5,4] with int8[1,5,5,4]")

    def test_axis(self):
        self.check("concat<4>(image, image)", "concat: [1,5,5,4] has no axis 4")

    def test_permutation(self):
        self.check("transpose<0, 1, 1, 2>(image)", "transpose: [0,1,1,2] is not a permutation of the axes of [1,5,5,4]")

    def test_tensors_that_do_not_broadcast(self):
        source = '#include "tyne/tyne.hpp"\nauto sum = tyne::Tensor<float, 2, 3>{} + tyne::Tensor<float, 4>{};\n'
        self.assertRegex(self.errors(source), r"(?s)<2, 3>.*<4>")

    def test_weights_packed_for_another_target(self):
        model = ROOT / "examples" / "digits" / "digits.tflite"
        subprocess.run([TYNE, "compile", model, "-o", self.folder / "digits.hpp", "--target", "avx2"], check=True)
        self.assertIn("digits is packed for avx2", self.errors('#include "digits.hpp"\ndigits::Network network;\n'))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
