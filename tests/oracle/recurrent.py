"""LSTM, RNN and SVDF layers with every option, as sequences so that their state is checked."""

from dataclasses import dataclass

import numpy as np
import tensorflow as tf
import tf_keras as keras
from model import Operation, Tensor, constant, options

NONE, RELU, RELU_N1_TO_1, RELU6, TANH, SIGN_BIT = range(6)
RUNS = 4


def symmetric(values, dtype, limit=None):
    scale = float(np.abs(values).max()) / (limit or np.iinfo(dtype).max)
    return constant(np.round(values / scale), dtype, (scale, 0))


def state(shape, dtype=np.float32, steps=None):
    return Tensor(shape, dtype, steps, is_state=True)


@dataclass
class Layer:
    """Draws the tensors of one layer, in the number format "float", "hybrid" or "int8"."""

    cases: object
    numbers: str
    legacy: bool = False  # old files call their hybrid weights uint8

    def __post_init__(self):
        self.integer = self.numbers == "int8"
        self.dtype = np.int8 if self.integer else np.float32
        self.batches, self.features = self.cases.between(1, 3), self.size()
        self.asymmetric = self.numbers == "hybrid" and self.cases.flag()

    def size(self):
        return self.cases.pick([self.cases.between(2, 9), self.cases.between(10, 70)])

    def reals(self, *shape):
        return self.cases.random.uniform(-1, 1, shape) * (2 / np.sqrt(shape[1]) if len(shape) == 2 else 1)

    def floats(self, *shape):
        return constant(self.reals(*shape), np.float32)

    def weights(self, *shape):
        if self.numbers == "float":
            return self.floats(*shape)
        codes = symmetric(self.reals(*shape), np.int8)
        return constant(codes.data.view(np.uint8), np.uint8, codes.steps) if self.legacy else codes

    def factors(self, size):
        return symmetric(self.reals(size), np.int16) if self.integer else self.floats(size)

    def bias(self, size, scale):
        """`scale` gives that of an integer bias."""
        return constant(self.reals(size) / scale(), np.int32, (scale(), 0)) if self.integer else self.floats(size)

    def activations(self, shape):
        return Tensor(shape, self.dtype, self.cases.steps(self.dtype, -7, -5))

    def sequence(self, time_major, steps):
        outer = [steps, self.batches] if time_major else [self.batches, steps]
        return self.activations([*outer, self.features])

    def hidden_steps(self):
        return (2 ** self.cases.random.uniform(-7.5, -6.5), self.cases.between(-20, 20)) if self.integer else None

    def add(self, builtin, *operation, **more):
        self.cases.add(f"{builtin}_{self.numbers}", Operation(builtin, *operation, **more), runs=RUNS)


class LstmCell:
    """The tensors of one direction. A plain one has only what Keras has. `like` gives the sizes."""

    def __init__(self, layer, x, plain, norm=True, diagonal=False, like=None):
        cases = layer.cases
        peephole, projection, normalised = (not plain and cases.flag() for _ in range(3))
        self.layer, self.units, self.coupled = layer, layer.size(), not plain and cases.flag()
        # TensorFlow's integer peepholes take the number of outputs for that of units, and more outputs than units
        # overrun its scratch.
        same_size = not projection or diagonal or (peephole and layer.integer)
        self.outputs = self.units if same_size else cases.between(1, self.units)
        if like:
            self.units, self.outputs, self.coupled = like.units, like.outputs, like.coupled
            projection = projection or self.outputs != self.units
        self.output_steps, self.emitted_steps = layer.hidden_steps(), layer.hidden_steps()
        self.gains = self.gates(lambda _: layer.factors(self.units) if normalised and norm else None)

        inputs = self.gates(lambda _: layer.weights(self.units, layer.features))
        recurrent = self.gates(
            lambda _: layer.floats(self.units) if diagonal else layer.weights(self.units, self.outputs)
        )
        peep = layer.weights if layer.numbers == "hybrid" else layer.factors
        peepholes = self.gates(lambda _: peep(self.units) if peephole else None)[:3]

        def bias_scale(gate):
            return self.gains[gate].steps[0] / 1024 if self.gains[gate] else x.steps[0] * inputs[gate].steps[0]

        biases = self.gates(lambda gate: layer.bias(self.units, lambda: bias_scale(gate)))
        project = [layer.weights(self.outputs, self.units) if projection else None, None]
        if projection and cases.flag():
            project[1] = layer.bias(self.outputs, lambda: project[0].steps[0] * self.emitted_steps[0])
        self.weights = inputs + recurrent + peepholes + biases + project

        cell = (np.int16, (2.0 ** cases.between(-15, -9), 0)) if layer.integer else ()
        self.state = [
            state([layer.batches, self.outputs], layer.dtype, self.output_steps),
            state([layer.batches, self.units], *cell),
        ]

    def gates(self, make):
        return [None if gate == 0 and self.coupled else make(gate) for gate in range(4)]

    def intermediates(self):
        if not self.layer.integer:
            return []
        sums = [Tensor([0], np.int16, (2 ** self.layer.cases.random.uniform(-13, -10), 0)) for _ in range(4)]
        return [*sums, Tensor([0], np.int8, self.emitted_steps)]


def lstm_options(layer, plain):
    """Without an activation, TensorFlow's LSTM reads memory that it has not written."""
    cases = layer.cases
    return {
        "fusedActivationFunction": TANH if plain or layer.integer else cases.pick([TANH, RELU, RELU_N1_TO_1, RELU6]),
        "cellClip": cases.pick([0, 0.7, 10]),
        "projClip": cases.pick([0, 0.4]),
        "asymmetricQuantizeInputs": layer.asymmetric,
    }


def sequence_lstm(layer, plain):
    time_major = layer.cases.flag()
    diagonal = not plain and not layer.integer and layer.cases.between(1, 4) == 1
    x = layer.sequence(time_major, layer.cases.between(1, 4))
    cell = LstmCell(layer, x, plain, diagonal=diagonal)
    fields = lstm_options(layer, plain) | {"timeMajor": time_major, "diagonalRecurrentTensors": diagonal}
    layer.add(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        [x, *cell.weights, *cell.state, *cell.gains],
        [Tensor([], layer.dtype, cell.output_steps)],
        options("UnidirectionalSequenceLSTM", **fields),
        intermediates=cell.intermediates(),
    )


def lstm(layer):
    x = layer.activations([layer.batches, layer.features])
    cell = LstmCell(layer, x, plain=False)
    layer.add(
        "LSTM",
        [x, *cell.weights, *cell.state, *cell.gains],
        [Tensor([], layer.dtype, cell.output_steps)],
        options("LSTM", **lstm_options(layer, plain=False)),
        intermediates=cell.intermediates(),
    )


def two_way(layer, time_major, may_swap=True):
    """The options, the input, a second input or None, whether that has weights, and the outputs."""
    cases = layer.cases
    merge, weighed = cases.flag(), cases.flag()
    if merge and not time_major:
        layer.batches = 1  # TensorFlow finds a later batch's state by the width of the merged output
    x = layer.sequence(time_major, cases.between(1, 4))
    second = layer.activations(x.shape) if weighed or (may_swap and cases.flag()) else None
    outputs = [Tensor([], np.float32) for _ in range(1 if merge else 2)]
    return {"timeMajor": time_major, "mergeOutputs": merge}, x, second, weighed, outputs


def two_way_lstm(layer):
    fields, x, second, weighed, outputs = two_way(layer, layer.cases.flag())
    plain = layer.cases.flag()
    forward = LstmCell(layer, x, plain, norm=False)
    backward = LstmCell(layer, x, plain, norm=False, like=forward)
    inputs = [x, *forward.weights, *backward.weights, *forward.state, *backward.state, second]
    for cell in (forward, backward):
        inputs += cell.gates(lambda _: layer.weights(forward.units, layer.features) if weighed else None)
    table = options("BidirectionalSequenceLSTM", **fields, **lstm_options(layer, plain))
    layer.add("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, outputs, table)


def rnn_cell(layer, units):
    return [
        layer.weights(units, layer.features),
        layer.weights(units, units),
        layer.floats(units),
        state([layer.batches, units]),
    ]


def function_options(layer):
    functions = [NONE, RELU, RELU_N1_TO_1, RELU6, TANH] + [SIGN_BIT] * (layer.numbers == "float")
    function = RELU if layer.integer else layer.cases.pick(functions)
    return {"fusedActivationFunction": function, "asymmetricQuantizeInputs": layer.asymmetric}


def rnn(layer):
    inputs = [layer.activations([layer.batches, layer.features]), *rnn_cell(layer, layer.size())]
    layer.add("RNN", inputs, [Tensor([], np.float32)], options("RNN", **function_options(layer)))


def sequence_rnn(layer):
    time_major = layer.cases.flag()
    inputs = [layer.sequence(time_major, layer.cases.between(1, 4)), *rnn_cell(layer, layer.size())]
    table = options("SequenceRNN", timeMajor=time_major, **function_options(layer))
    layer.add("UNIDIRECTIONAL_SEQUENCE_RNN", inputs, [Tensor([], np.float32)], table)


def two_way_rnn(layer):
    # Time-major, TensorFlow's hybrid kernel repeats the sequence.
    # Batch-major, both its kernels ignore a second input that has no weights.
    time_major = layer.numbers == "float" and layer.cases.flag()
    fields, x, second, weighed, outputs = two_way(layer, time_major, may_swap=time_major)
    sizes = [layer.size(), layer.size()]
    inputs = [x, *rnn_cell(layer, sizes[0]), *rnn_cell(layer, sizes[1]), second]
    inputs += [layer.weights(units, layer.features) if weighed else None for units in sizes]
    table = options("BidirectionalSequenceRNN", **fields, **function_options(layer))
    layer.add("BIDIRECTIONAL_SEQUENCE_RNN", inputs, outputs, table)


def svdf(layer):
    cases = layer.cases
    rank, units, memory = cases.between(1, 3), layer.size(), cases.between(1, RUNS + 1)
    x = layer.activations([layer.batches, layer.features])
    features = layer.weights(units * rank, layer.features)
    if layer.integer:
        # As from the converter, the time weights have ten bits, so that TensorFlow's sums do not overflow.
        time = symmetric(layer.reals(units * rank, memory), np.int16, 512)
        history = state([layer.batches, units * rank * memory], np.int16, (2 ** cases.random.uniform(-13, -10), 0))
    else:
        time, history = layer.weights(units * rank, memory), state([layer.batches, units * rank * memory])
    bias = layer.bias(units, lambda: time.steps[0] * history.steps[0]) if cases.flag() else None
    table = options("SVDF", rank=rank, **function_options(layer))
    layer.add("SVDF", [x, features, time, bias, history], [layer.activations([])], table)


def keras_lstm(cases, numbers):
    """Only Keras 2 is converted to the fused operator."""
    keras.utils.set_random_seed(cases.between(0, 1 << 20))
    shape = [cases.between(1, 2), cases.between(2, 9), cases.between(2, 40)]
    x = keras.Input(batch_shape=shape)
    layer = keras.layers.LSTM(cases.between(32, 70), return_sequences=True, time_major=cases.flag())
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(x, layer(x)))
    if numbers != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if numbers == "int8":
        converter.representative_dataset = lambda: ([cases.values(shape, np.float32)] for _ in range(8))
        converter.inference_input_type = converter.inference_output_type = tf.int8
    dtype = np.int8 if numbers == "int8" else np.float32
    cases.add_file(f"keras_{numbers}", converter.convert(), [lambda shape: cases.values(shape, dtype)], runs=RUNS)


def draw(cases):
    for numbers in ("float", "hybrid", "int8"):
        for plain in (True, False, False):
            sequence_lstm(Layer(cases, numbers), plain)
        for add in (lstm, svdf) if numbers == "int8" else (lstm, svdf, rnn, sequence_rnn, two_way_lstm, two_way_rnn):
            add(Layer(cases, numbers))
        if numbers == "hybrid":
            cases.pick([lstm, svdf, rnn])(Layer(cases, numbers, legacy=True))
        keras_lstm(cases, numbers)
