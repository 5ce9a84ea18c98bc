"""The tyne command, as a user meets it. The arguments are the command, after its emulator if any."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

COMMAND = sys.argv[1:]
DIGITS = Path(__file__).resolve().parents[2] / "examples" / "digits"
MODEL = DIGITS / "digits.tflite"
SEVEN = DIGITS / "samples" / "7.png"
INPUT = "serving_default_image:0"


def tyne(*words, **options):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, check=False, **options)


def codes_of(image):
    return (np.asarray(image).astype(int) - 128).astype(np.int8).reshape(1, 28, 28, 1)


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.seven = Image.open(SEVEN).copy()

    def file(self, name, contents):
        path = self.folder / name
        if isinstance(contents, np.ndarray):
            np.save(path, contents)
        else:
            path.write_bytes(contents)
        return path

    def succeed(self, *words):
        done = tyne(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def refuse(self, status, message, *words, **options):
        done = tyne(*words, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(message, done.stderr)

    def output(self, *words):
        self.succeed("run", MODEL, "--output-dir", self.folder / "out", *words)
        return np.load(self.folder / "out" / "output0.npy")

    def as_fed(self, path, *words):
        """What the model's input holds for this file."""
        return self.output("--input", path, "--output", INPUT, *words)

    def test_every_sample_digit_is_recognised(self):
        for digit in range(10):
            scores = self.output("--input", DIGITS / "samples" / f"{digit}.png")
            self.assertEqual((scores.dtype, scores.shape, scores.argmax()), (np.int8, (1, 10), digit))

    def test_npy_files_read_the_same_however_numpy_wrote_them(self):
        codes = codes_of(self.seven)
        for version in [(1, 0), (2, 0), (3, 0)]:
            for array in [codes, np.asfortranarray(codes)]:
                with (self.folder / "a=b.npy").open("wb") as file:
                    np.lib.format.write_array(file, array, version)
                np.testing.assert_array_equal(self.as_fed(file.name), codes)
        np.testing.assert_array_equal(self.as_fed(f"{INPUT}={file.name}"), codes)

    def test_floats_are_quantised_and_the_command_says_so(self):
        reals = np.asarray(self.seven).reshape(1, 28, 28, 1) / 255
        for dtype in ["<f8", ">f8", "<f4", "<f2"]:
            np.testing.assert_array_equal(self.as_fed(self.file("a.npy", reals.astype(dtype))), codes_of(self.seven))
        self.assertIn(
            "quantising float64 values to int8", tyne("run", MODEL, "--input", self.file("a.npy", reals)).stderr
        )
        self.assertIn("784 are beyond its range", tyne("run", MODEL, "--input", self.file("a.npy", reals + 2)).stderr)

    def test_signature_names_serve_as_names(self):
        report = json.loads(self.succeed("inspect", MODEL, "--json"))
        self.assertEqual((report["signatures"], report["inputs"][0]["signature_name"]), (["serving_default"], "image"))
        scores = self.output("--input", f"image={SEVEN}", "--signature", "serving_default", "--output", "output_0")
        self.assertEqual(scores.argmax(), 7)

    def test_profile_lists_each_layer_and_writes_a_trace(self):
        rows = self.succeed("profile", MODEL, "--runs", 2, "--trace", self.folder / "a.json").splitlines()[1:]
        events = json.loads((self.folder / "a.json").read_text())["traceEvents"]
        self.assertEqual([row.split()[1] for row in rows[:-1]], [event["name"] for event in events])
        self.assertEqual(int(rows[-1].split()[3]), sum(event["args"]["multiply_adds"] for event in events))
        self.assertIn("depthwise", [event["args"]["kernel"] for event in events])

    def test_limits_can_be_changed(self):
        self.refuse(1, "over 3 nodes, which is the limit", "inspect", MODEL, "--max-nodes", 3)
        self.refuse(1, "limit", "inspect", MODEL, "--max-memory", 1000)
        self.refuse(2, "--max-nesting", "inspect", MODEL, "--max-nesting", -1)

    def test_images_are_converted_and_normalised(self):
        for mode in ["L", "RGB", "RGBA", "P"]:
            self.seven.convert(mode).save(self.folder / "a.png")
            np.testing.assert_array_equal(self.as_fed(self.folder / "a.png"), codes_of(self.seven))
        halved = self.as_fed(SEVEN, "--mean", -100, "--std", 765)
        np.testing.assert_array_equal(halved, codes_of(np.round((np.asarray(self.seven) + 100.0) / 3)))

    def test_images_are_resized_as_pillow_does(self):
        for size in [(200, 90), (11, 17)]:
            image = self.seven.resize(size)
            image.save(self.folder / "a.png")
            expected = codes_of(image.resize((28, 28), Image.BILINEAR))
            np.testing.assert_allclose(self.as_fed(self.folder / "a.png").astype(int), expected, atol=1)

    def test_photos_are_turned_upright(self):
        stored_as = [Image.FLIP_LEFT_RIGHT, Image.ROTATE_180, Image.FLIP_TOP_BOTTOM, Image.TRANSPOSE]
        stored_as += [Image.ROTATE_90, Image.TRANSVERSE, Image.ROTATE_270]
        for orientation, turn in enumerate(stored_as, start=2):
            exif = Image.Exif()
            exif[0x0112] = orientation
            self.seven.transpose(turn).save(self.folder / "a.jpg", quality=100, exif=exif)
            np.testing.assert_allclose(self.as_fed(self.folder / "a.jpg").astype(int), codes_of(self.seven), atol=3)

    def test_steps_add_a_time_axis(self):
        steps = np.stack([codes_of(Image.open(DIGITS / "samples" / f"{digit}.png")) for digit in (3, 1, 4)])
        scores = self.output("--input", self.file("steps.npy", steps), "--steps")
        self.assertEqual(scores.argmax(axis=2).tolist(), [[3], [1], [4]])

    def test_labels_and_summary(self):
        lines = self.succeed("run", MODEL, "--input", SEVEN, "--labels", DIGITS / "labels.txt", "--top", 2).splitlines()
        self.assertEqual((len(lines), lines[0].split()[1]), (2, "seven"))
        self.assertIn("(at index 7)", self.succeed("run", MODEL, "--input", SEVEN))
        self.refuse(1, "2 labels", "run", MODEL, "--input", SEVEN, "--labels", self.file("few.txt", b"a\nb\n"))

    def test_inspect_shows_what_runs_where(self):
        for backend in ["cpu", "reference"]:
            report = json.loads(self.succeed("inspect", MODEL, "--json", "--backend", backend))
            self.assertEqual({layer["backend"] for layer in report["layers"]}, {backend, "alias"})
        self.assertEqual((report["inputs"][0]["shape"], report["outputs"][0]["zero_point"]), ([1, 28, 28, 1], -128))
        self.assertIn("cpu depthwise", self.succeed("inspect", MODEL))

    def test_names_from_a_model_stay_text(self):
        name = b'\x1b[2J"]\\\xff&'
        model = self.file("odd.tflite", MODEL.read_bytes().replace(INPUT.encode(), name.ljust(len(INPUT), b"x")))
        done = subprocess.run(
            [*COMMAND, "inspect", model, "--dot", self.folder / "a.dot"], capture_output=True, check=True
        )
        self.assertNotIn(b"\x1b", done.stdout)
        self.assertIn(b'?[2J\\"]\\\\\xff&amp;', (self.folder / "a.dot").read_bytes())
        self.assertIn('[2J"]\\', json.loads(self.succeed("inspect", model, "--json"))["inputs"][0]["name"])

    def test_names_never_become_code(self):
        name = b'"; #error \\\n??/*/'
        model = self.file("a\n#error.tflite", MODEL.read_bytes().replace(INPUT.encode(), name.ljust(len(INPUT), b"7")))
        self.succeed("compile", model, "-o", self.folder / "2 class.hpp")
        header = (self.folder / "2 class.hpp").read_text()
        self.assertIn("namespace model_2_class {", header)
        self.assertIn(r'input_names{"\42; #error \134\12\77\77/*/777777"}', header)
        self.refuse(2, "identifier", "compile", MODEL, "-o", self.folder / "a.hpp", "--name", "a;b")
        self.refuse(1, "would replace the model", "compile", model, "-o", model)

    def test_bench_makes_the_runs_it_is_asked_for(self):
        report = json.loads(self.succeed("bench", MODEL, "--runs", 3, "--json"))
        self.assertEqual(report["runs"], 3)
        self.assertLessEqual(report["min_us"], report["median_us"])

    def test_bad_models(self):
        self.refuse(1, "No such file", "inspect", self.folder / "missing.tflite")
        self.refuse(1, "is a directory", "inspect", self.folder)
        self.refuse(1, "is empty", "inspect", self.file("empty.tflite", b""))
        self.refuse(1, "truncated", "inspect", self.file("half.tflite", MODEL.read_bytes()[:9000]))
        self.refuse(1, "not a TensorFlow Lite model", "inspect", SEVEN)

    def test_bad_inputs(self):
        codes = codes_of(self.seven)
        whole = self.file("whole.npy", codes)
        for message, path in [
            (
                "must be int8[1,28,28,1], but the file holds int8[1,1,28,28]",
                self.file("a.npy", codes.reshape(1, 1, 28, 28)),
            ),
            ("must be int8[1,28,28,1], but the file holds int64[1,28,28,1]", self.file("b.npy", codes.astype(int))),
            ("not plain numbers", self.file("c.npy", np.array(["text"]))),
            ("truncated", self.file("d.npy", whole.read_bytes()[:200])),
            ("truncated", self.file("e.png", SEVEN.read_bytes()[:60])),
            ("is empty", self.file("f.npy", b"")),
            ("not a .npy, PNG or JPEG", MODEL),
            ("is a directory", self.folder),
            ("no input 'photo'", f"photo={whole}"),
        ]:
            self.refuse(1, message, "run", MODEL, "--input", path)
        self.refuse(1, "needs a file", "run", MODEL)
        self.refuse(1, "has 1 inputs, but was given 2", "run", MODEL, "--input", whole, "--input", whole)

    def test_bad_usage(self):
        self.refuse(2, "subcommand")
        for flag, value in [("--backend", "gpu"), ("--runs", 0), ("--shape", "a=1x"), ("--std", 0), ("--threads", 0)]:
            self.refuse(2, flag, "bench", MODEL, flag, value)

    def test_a_failed_run_leaves_earlier_outputs_whole(self):
        self.output("--input", SEVEN)
        out = self.folder / "out"
        before = (out / "output0.npy").read_bytes()
        words = ["run", MODEL, "--output-dir", out, "--input"]
        self.refuse(1, "not a .npy", *words, MODEL)
        # The first output fits under the limit, and the second does not.
        words += [DIGITS / "samples" / "1.png", "--output", "StatefulPartitionedCall_1:0", "--output", INPUT]
        self.refuse(1, "Cannot write", *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
        self.assertEqual((os.listdir(out), (out / "output0.npy").read_bytes()), (["output0.npy"], before))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
