"""The models that are timed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT.parent / "shared" / "models"
SUITES = {
    "8-bit": [
        "kws_int8",
        "vww_int8",
        "resnet8_int8",
        "autoencoder_int8",
        "micro_speech_int8",
        "mobilenet_v2_int8",
        "mobilenet_v2_u8",
        "ssd_mobilenet_v1_u8",
    ],
    "Float": [
        "kws_f32",
        "vww_f32",
        "resnet8_f32",
        "autoencoder_f32",
        "blazeface_short_f16",
        "selfie_segmenter_f16",
        "keyword_transformer_f32",
        "basic_pitch_f32",
    ],
    "Others": [
        "kws_int16x8",
        "kws_hybrid",
        "mnist_lstm_int8",
        "mnist_lstm_f32",
        "dtln1_dynrange",
        "streaming_wakeword_int8",
        "rnnoise_int8",
        "microwakeword_alexa_int8",
    ],
}


@dataclass(frozen=True)
class Case:
    folder: Path

    @staticmethod
    def find(name: str) -> "Case":
        """A folder with model.tflite and case0/inputN.npy, or the name of one in ../shared/models."""
        return Case((Path(name) if Path(name).is_dir() else MODELS / name).resolve())

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def model(self) -> Path:
        return self.folder / "model.tflite"

    @property
    def inputs(self) -> Sequence[Path]:
        count = len(list(self.folder.glob("case0/input*.npy")))
        return [self.folder / "case0" / f"input{index}.npy" for index in range(count)]

    @property
    def is_float(self) -> bool:
        """By its name. Hybrid models multiply integers."""
        return "_f32" in self.name or "_f16" in self.name
