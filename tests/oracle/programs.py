"""What TensorFlow's converter makes of branches, loops, variables, open shapes and compressed weights."""

import numpy as np
import tensorflow as tf
from model import Graph, Operation, Tensor, constant, options, schema

KERNELS = "BUILTIN_WITHOUT_DEFAULT_DELEGATES"


def convert(module, *specifications, optimisations=()):
    function = tf.function(module.run).get_concrete_function(*specifications)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function], module)
    converter.experimental_enable_resource_variables = True
    converter.optimizations = list(optimisations)
    return converter.convert()


class Weighted(tf.Module):
    def __init__(self, cases, width):
        self.weights = tf.constant(cases.values([width, width], np.float32) / width)
        self.total = tf.Variable(cases.values([1, width], np.float32))
        self.previous = tf.Variable(tf.zeros([1, width]))


class Branching(Weighted):
    def run(self, x):
        return tf.cond(x[0, 0] > 0, lambda: tf.tanh(x @ self.weights), lambda: x * 2 + 1)


class Halving(Weighted):
    """The input decides how many rounds there are."""

    def run(self, x):
        def step(x, rounds):
            return tf.cond(rounds % 2 == 0, lambda: x @ self.weights * 0.5, lambda: x * 0.9), rounds + 1

        return tf.while_loop(lambda x, _: tf.reduce_max(tf.abs(x)) > 0.01, step, [x, 0])


class Scanning(Weighted):
    def run(self, x):
        return tf.scan(lambda state, row: tf.tanh(state @ self.weights + row), x, tf.zeros([1, x.shape[1]]))


class Accumulating(Weighted):
    def run(self, x):
        earlier = self.previous.read_value()
        self.previous.assign(self.total)
        if x[0, 0] > 0:
            self.total.assign(self.total * 0.5 + x)
        return earlier, self.total.read_value()


class Flattening(Weighted):
    def run(self, x):
        shape = tf.shape(x)
        rows = tf.reshape(x, [shape[0] * shape[1], -1]) + tf.cast(tf.range(shape[0] * shape[1])[:, None], tf.float32)
        return tf.tensordot(x, self.weights, 1), rows @ self.weights / tf.cast(shape[1], tf.float32)


class Pruned(tf.Module):
    def __init__(self, cases, width):
        block = cases.pick([1, 4])
        kept = np.repeat(cases.random.random([width // block, 24]) < 0.15, block, axis=0)
        self.weights = tf.constant(cases.values([width, 24], np.float32) * kept)
        self.filter = tf.constant(cases.values([1, 1, 24, 16], np.float32) * (cases.random.random([24, 16]) < 0.15))

    def run(self, x):
        return tf.nn.conv2d(tf.reshape(x @ self.weights, [1, 1, 1, 24]), self.filter, 1, "SAME")


def four_bit_layers(cases):
    inputs, outputs = cases.between(1, 40), cases.between(1, 20)
    for builtin, shape, table in [
        ("FULLY_CONNECTED", [outputs, inputs], options("FullyConnected")),
        ("CONV_2D", [outputs, 3, 1, inputs], options("Conv2D", strideW=1, strideH=1)),
    ]:
        nibbles = cases.values([(int(np.prod(shape)) + 1) // 2], np.int8)
        weights = Tensor(shape, np.int8, (0.1, 0), nibbles, fields={"type": schema.TensorType.INT4})
        x = Tensor([1, 4, 2, inputs], np.int8, (0.05, 3))
        bias = constant(cases.values([outputs], np.int32), steps=(0.005, 0))
        cases.add(
            f"{builtin.lower()}_int4", Operation(builtin, [x, weights, bias], [Tensor([], np.int8, (0.3, 0))], table)
        )


def half_interface(cases):
    x, wide, result = Tensor(cases.shape(), np.float16), Tensor([], np.float32), Tensor([], np.float16)
    cases.add("float16_ends", Graph([Operation("DEQUANTIZE", [x], [wide]), Operation("CAST", [wide], [result])]))


def draw(cases):
    width = 4 * cases.between(1, 9)
    floats = [lambda shape: cases.values(shape, np.float32)]
    for program, rows in [(Branching, 1), (Halving, 1), (Scanning, cases.between(1, 20)), (Accumulating, 1)]:
        content = convert(program(cases, width), tf.TensorSpec([rows, width]))
        cases.add_file(program.__name__.lower(), content, floats, runs=6, kernels=KERNELS)
    content = convert(Flattening(cases, width), tf.TensorSpec([None, None, width]))
    cases.add_file("flattening", content, floats, shapes=[[cases.between(1, 4), cases.between(2, 9), width]])
    sparse = [tf.lite.Optimize.EXPERIMENTAL_SPARSITY]
    content = convert(Pruned(cases, width), tf.TensorSpec([1, width]), optimisations=sparse)
    cases.add_file("pruned", content, floats, kernels=KERNELS)
    four_bit_layers(cases)
    half_interface(cases)
