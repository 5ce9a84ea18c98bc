"""The command on published models. The arguments are the shared folder, then the command."""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

MODELS = Path(sys.argv[1]) / "models"
COMMAND = sys.argv[2:]


def tyne(*words):
    return subprocess.check_output([*COMMAND, *map(str, words)], text=True)


class SharedModelsTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_no_weighted_layer_falls_back(self):
        folders = [model.parent for model in MODELS.glob("*/model.tflite")]
        self.assertEqual(len(folders), 25)
        for folder in folders:
            layers = json.loads(tyne("inspect", folder / "model.tflite", "--json"))["layers"]
            weighted = [layer for layer in layers if re.search("conv|dense|matmul|lstm", layer["operator"])]
            self.assertEqual({layer["backend"] for layer in weighted}, {"cpu"}, folder.name)

    def test_detections_are_printed_by_label(self):
        ssd = MODELS / "ssd_mobilenet_v1_u8"
        Image.fromarray(np.load(ssd / "case0" / "input0.npy")[0]).save(self.folder / "a.png")
        (self.folder / "labels.txt").write_text("\n".join(["background", *(f"class{i}" for i in range(90))]))
        table = tyne(
            "run", ssd / "model.tflite", "--input", self.folder / "a.png", "--labels", self.folder / "labels.txt"
        )
        classes = np.load(ssd / "case0" / "output1.npy")[0]
        self.assertEqual([line.split()[-1] for line in table.splitlines()[1:]], [f"class{i:.0f}" for i in classes])

    def test_a_big_endian_float64_batch_settles_a_dynamic_extent(self):
        sine = MODELS / "sine_f32"
        inputs, expected = (
            np.concatenate([np.load(sine / case / name) for case in ("case0", "case1")])
            for name in ("input0.npy", "output0.npy")
        )
        np.save(self.folder / "a.npy", inputs.astype(">f8"))
        tyne("run", sine / "model.tflite", "--input", self.folder / "a.npy", "--output-dir", self.folder)
        np.testing.assert_allclose(np.load(self.folder / "output0.npy"), expected, atol=1e-5)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
