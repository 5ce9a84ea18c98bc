"""Converts whole Keras networks to float32, dynamic range and int8, as cases with the reference kernels' answers."""

import argparse
import tempfile

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from model import Cases


def u_net():
    x = image = keras.Input([96, 128, 3], batch_size=1)
    skips = []
    for width in [12, 24, 48]:
        skips.append(layers.Conv2D(width, 3, padding="same", activation="relu")(x))
        x = layers.MaxPool2D()(skips[-1])
    for skip, size in zip(reversed(skips), [2, 3, None], strict=True):
        width = skip.shape[-1]
        grow = layers.Conv2DTranspose(width, size, 2, "same") if size else layers.UpSampling2D(interpolation="bilinear")
        x = layers.Conv2D(width, 3, padding="same", activation="relu")(layers.Concatenate()([grow(x), skip]))
    return keras.Model(image, layers.Conv2D(3, 1, activation="softmax")(x))


def vgg():
    x = image = keras.Input([60, 84, 1], batch_size=1)
    for width in [20, 40, 72]:
        for _ in range(2):
            x = layers.Conv2D(width, 3, padding="same", activation="relu")(x)
        x = layers.MaxPool2D()(x)
    return keras.Model(image, layers.Dense(7)(layers.Dense(96, activation="relu")(layers.Flatten()(x))))


def temporal():
    x = signal = keras.Input([400, 6], batch_size=1)
    x = layers.Conv1D(48, 7, strides=2, activation="relu")(x)
    for _ in range(4):
        x = x + layers.SeparableConv1D(48, 9, padding="same", activation="relu")(x)
    return keras.Model(signal, layers.Dense(5)(layers.GlobalMaxPooling1D()(x)))


def recurrent(*cells):
    return keras.Sequential([keras.Input([24, 20], batch_size=1), *cells, layers.Dense(10)])


def transformer():
    x = frames = keras.Input([50, 40], batch_size=1)
    x = layers.Dense(64)(x)
    for _ in range(2):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 16)(x, x))
        x = layers.LayerNormalization()(x + layers.Dense(64)(layers.Dense(128, activation="gelu")(x)))
    return keras.Model(frames, layers.Dense(12)(layers.GlobalAveragePooling1D()(x)))


def published(application, size, **more):
    return application(input_shape=[size, size, 3], weights=None, classes=100, classifier_activation=None, **more)


NETWORKS = {
    "mobilenet_v3": lambda: published(keras.applications.MobileNetV3Small, 160),
    "efficientnet": lambda: published(keras.applications.EfficientNetB0, 128),
    "mobilenet_v1": lambda: published(keras.applications.MobileNet, 192, alpha=0.75),
    "mobilenet_v2": lambda: published(keras.applications.MobileNetV2, 144, alpha=0.5),
    "resnet50": lambda: published(keras.applications.ResNet50, 96),
    "vgg": vgg,
    "temporal": temporal,
    "u_net": u_net,
    "gru": lambda: recurrent(layers.GRU(48, return_sequences=True), layers.GRU(32)),
    "unrolled_gru": lambda: recurrent(layers.GRU(48, return_sequences=True, unroll=True), layers.GRU(32, unroll=True)),
    "bilstm": lambda: recurrent(layers.Bidirectional(layers.LSTM(32, return_sequences=True))),
    "transformer": transformer,
}


def settle_batch_norms(network, sample):
    """Untrained, a deep network's activations fade to nothing, which would leave nothing to compare."""
    norms = [layer for layer in network.layers if isinstance(layer, layers.BatchNormalization)]
    for layer in norms:
        layer.momentum = 0
    if norms:
        network(sample([8, *network.input_shape[1:]]), training=True)


def add(cases, name, formats):
    keras.utils.set_random_seed(1)
    network = NETWORKS[name]()
    shape = [1, *network.input_shape[1:]]
    low, high = (0, 255) if name in ["mobilenet_v3", "efficientnet"] else (-1, 1)

    def sample(shape):
        return cases.random.uniform(low, high, shape).astype(np.float32)

    settle_batch_norms(network, sample)
    with tempfile.TemporaryDirectory() as saved:
        network.export(saved, input_signature=[tf.TensorSpec(shape)], verbose=False)
        for number_format in formats:
            if number_format == "int8" and name in ["gru", "bilstm"]:
                continue  # the converter crashes as it calibrates a loop
            converter = tf.lite.TFLiteConverter.from_saved_model(saved)
            converter.optimizations = [] if number_format == "f32" else [tf.lite.Optimize.DEFAULT]
            if number_format == "int8":
                converter.representative_dataset = lambda: ([sample(shape)] for _ in range(4))
            cases.add_file(f"{name}_{number_format}", converter.convert(), [sample])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder")
parser.add_argument("networks", nargs="*", default=list(NETWORKS))
parser.add_argument("--formats", nargs="+", default=["f32", "dynrange", "int8"])
arguments = parser.parse_args()
cases = Cases(arguments.folder, 1)
for network_name in arguments.networks:
    add(cases, network_name, arguments.formats)
print(*cases.refused, f"{cases.written} cases written by TensorFlow {tf.__version__}", sep="\n")
