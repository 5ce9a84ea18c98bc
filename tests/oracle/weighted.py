"""Convolutions, dense layers and matrix products, on every mix of types."""

import numpy as np
from model import Graph, Operation, Tensor, constant, options
from tensorflow.lite.python import schema_py_generated as schema

# The activations, the weights and the bias.
FLOAT = (np.float32, np.float32, np.float32)
HYBRID = (np.float32, np.int8, np.float32)
OLD_HYBRID = (np.float32, np.uint8, np.float32)
INT8 = (np.int8, np.int8, np.int32)
UINT8 = (np.uint8, np.uint8, np.int32)
INT16 = (np.int16, np.int8, np.int64)
INT16_SHORT_SUMS = (np.int16, np.int8, np.int32)
MIXES = [FLOAT, HYBRID, INT8, UINT8, INT16, INT16_SHORT_SUMS]
SAME, VALID = schema.Padding.SAME, schema.Padding.VALID


class Layer:
    """Operands whose sums mostly stay in the output's range."""

    def __init__(self, cases, mix, shape, weight_shape, axis, per_axis=None, output_type=None):
        activations, weights, bias = mix
        channels = weight_shape[axis]
        self.name = f"{np.dtype(activations)}_{np.dtype(weights)}_{np.dtype(bias)}"
        self.bias_type = schema.TensorType.INT32 if mix == INT16_SHORT_SUMS else 0
        self.input = cases.tensor(shape, activations)
        self.weights = constant(cases.values(weight_shape, weights), weights)
        self.bias = constant(cases.values([channels], np.float32), np.float32)
        self.output = Tensor([], output_type or activations)
        if weights == np.float32:
            return
        scale, zero_point = cases.steps(weights)
        scales = np.float32(scale)
        if weights == np.int8 or mix == OLD_HYBRID:
            # Converters never write -128, and TensorFlow counts on that.
            self.weights.data = np.maximum(self.weights.data.view(np.int8), -127).view(weights)
        if weights == np.int8 and (cases.flag() if per_axis is None else per_axis):
            scales, self.weights.axis = scales * cases.random.uniform(0.02, 2, channels).astype(np.float32), axis
        self.weights.steps = scales, zero_point if mix == UINT8 else 0
        if activations == np.float32:
            return
        self.bias = constant(cases.values([channels], np.int32) * 30, bias, (scales * self.input.steps[0], 0))
        spread = 100 * np.sqrt(np.prod(weight_shape) / channels) * 2 ** cases.random.uniform(-2, 2)
        spread *= 256.0 ** (np.dtype(activations).itemsize + np.dtype(weights).itemsize - 1)
        spread /= 256.0 ** np.dtype(self.output.dtype).itemsize
        self.output.steps = self.input.steps[0] * scale * spread, cases.steps(self.output.dtype)[1]

    def may_vary(self, cases):
        """Sometimes makes the weights an input."""
        if cases.between(0, 3) == 0 and not (self.input.dtype == np.float32 and self.weights.dtype == np.uint8):
            values, self.weights.data = self.weights.data, None
            self.weights.sample = lambda _: values


def window(cases, axes="HW", dilates=True):
    fields = {"padding": cases.pick([SAME, VALID]), "fusedActivationFunction": cases.pick([0, 0, 1, 2, 3])}
    for axis in axes:
        fields[f"stride{axis}"] = cases.between(1, 3)
        if dilates:
            fields[f"dilation{axis}Factor"] = cases.pick([1, 1, 2])
    return fields


def extents(cases, fields, axes="HW"):
    """The taps, an extent that they fit, and how many windows it has."""
    for axis in axes:
        taps, stride = cases.between(1, 4), fields[f"stride{axis}"]
        span = (taps - 1) * fields.get(f"dilation{axis}Factor", 1) + 1
        extent = span + cases.between(0, 6)
        yield taps, extent, -(-(extent if fields["padding"] == SAME else extent - span + 1) // stride)


def convolution(cases, mix):
    fields = window(cases)
    taps, size, _ = zip(*extents(cases, fields), strict=True)
    groups, depth = cases.pick([1, 1, 2, 3]), cases.between(1, 20)
    if mix == OLD_HYBRID:
        groups = 1
    shape, outputs = [cases.between(1, 2), *size, groups * depth], groups * cases.between(2, 20)
    # With groups, TensorFlow reads a scale for each channel whether it is there or not.
    per_axis = True if mix == HYBRID and groups > 1 else None
    layer = Layer(cases, mix, shape, [outputs, *taps, depth], 0, per_axis)
    layer.may_vary(cases)
    table = options("Conv2D", quantizedBiasType=layer.bias_type, **fields)
    cases.add(
        f"conv_{layer.name}", Operation("CONV_2D", [layer.input, layer.weights, layer.bias], [layer.output], table)
    )


def depthwise(cases, mix):
    fields = window(cases)
    taps, size, _ = zip(*extents(cases, fields), strict=True)
    channels, multiplier = cases.between(1, 40), cases.pick([1, 1, 2, 3])
    shape = [cases.between(1, 2), *size, channels]
    layer = Layer(cases, mix, shape, [1, *taps, channels * multiplier], 3, True if mix == HYBRID else None)
    table = options("DepthwiseConv2D", depthMultiplier=multiplier, **fields)
    inputs = [layer.input, layer.weights, layer.bias]
    cases.add(f"depthwise_{layer.name}", Operation("DEPTHWISE_CONV_2D", inputs, [layer.output], table))


def dense(cases, mix, output_type=None):
    shape = cases.shape(2, 3)
    layer = Layer(cases, mix, shape, [cases.between(1, 40), shape[-1]], 0, output_type=output_type)
    layer.may_vary(cases)
    table = options(
        "FullyConnected",
        fusedActivationFunction=cases.pick([0, 0, 1, 3]),
        keepNumDims=cases.flag(),
        asymmetricQuantizeInputs=cases.flag(),
        quantizedBiasType=layer.bias_type,
    )
    has_bias = cases.flag() or output_type
    inputs = [layer.input, layer.weights, layer.bias if has_bias else None]
    cases.add(f"dense_{layer.name}", Operation("FULLY_CONNECTED", inputs, [layer.output], table))


def shuffled_dense(cases):
    shape = [cases.pick([1, 4]), 16 * cases.between(1, 3)]
    layer = Layer(cases, UINT8, shape, [4 * cases.between(1, 5), shape[1]], 0, output_type=np.int16)
    for operand in layer.input, layer.weights:
        operand.steps = operand.steps[0], 128
    outputs = [layer.output, Tensor(shape, np.uint8, layer.input.steps)]
    table = options("FullyConnected", weightsFormat=1)
    operation = Operation("FULLY_CONNECTED", [layer.input, layer.weights, layer.bias], outputs, table)
    cases.add("dense_shuffled", Graph([operation], outputs=[layer.output]))


def transposed(cases, mix):
    fields = window(cases, dilates=False)
    taps, size, windows = zip(*extents(cases, fields), strict=True)
    batch, inputs, outputs = cases.between(1, 2), cases.between(1, 20), cases.between(1, 20)
    layer = Layer(cases, mix, [batch, *windows, inputs], [outputs, *taps, inputs], 0)
    operands = [constant([batch, *size, outputs]), layer.weights, layer.input]
    operands += [layer.bias] if cases.flag() else []
    table = options("TransposeConv", quantizedBiasType=layer.bias_type, **fields)
    cases.add(f"transposed_{layer.name}", Operation("TRANSPOSE_CONV", operands, [layer.output], table))


def volume(cases, transposes):
    fields = window(cases, "DHW")
    taps, size, windows = zip(*extents(cases, fields, "DHW"), strict=True)
    batch, channels = cases.between(1, 2), [cases.between(1, 9), cases.between(1, 9)]
    table = options("Conv3D", **fields)
    if transposes:
        layer = Layer(cases, FLOAT, [batch, *windows, channels[1]], [*taps, *channels], 3)
        builtin, operands = "CONV_3D_TRANSPOSE", [constant([batch, *size, channels[0]]), layer.weights, layer.input]
    else:
        layer = Layer(cases, FLOAT, [batch, *size, channels[0]], [*taps, *channels], 4)
        builtin, operands = "CONV_3D", [layer.input, layer.weights]
    operands += [layer.bias] if cases.flag() else []
    cases.add(builtin.lower(), Operation(builtin, operands, [layer.output], table))


def matmul(cases, mix, output_type=None):
    batches = [cases.between(1, 3) for _ in range(cases.between(0, 3))]
    # TensorFlow finds the wrong scales and sums for the outer batches of a float input with int8 weights.
    batches = batches[:1] if mix == HYBRID else batches
    left, right = ([cases.pick([1, n, n]) for n in batches][cases.between(0, 1) :] for _ in range(2))
    rows, depth, columns = cases.between(1, 9), cases.between(1, 40), cases.between(1, 40)
    # It also joins the left-hand matrices that share a right-hand one, even if they are transposed.
    flips = cases.flag() and right[-1:] != [1], cases.flag()
    left += [depth, rows] if flips[0] else [rows, depth]
    right += [columns, depth] if flips[1] else [depth, columns]
    layer = Layer(cases, mix, left, right, len(right) - 1 - flips[1], per_axis=False)
    if output_type:
        # Its reference kernel leaves the zero points out of such sums.
        layer.input.steps, layer.output = (layer.input.steps[0], 0), Tensor([], output_type)
    elif mix == INT8:
        layer.weights.steps = layer.weights.steps[0], cases.steps(np.int8)[1]
    layer.may_vary(cases)
    table = options("BatchMatMul", adjX=flips[0], adjY=flips[1], asymmetricQuantizeInputs=cases.flag())
    cases.add(f"matmul_{layer.name}", Operation("BATCH_MATMUL", [layer.input, layer.weights], [layer.output], table))


def draw(cases):
    for mix in MIXES:
        convolution(cases, mix)
        dense(cases, mix)
        transposed(cases, mix)
        if mix != INT16_SHORT_SUMS:
            depthwise(cases, mix)
    convolution(cases, OLD_HYBRID)
    dense(cases, OLD_HYBRID)
    dense(cases, UINT8, np.int16)
    shuffled_dense(cases)
    volume(cases, transposes=False)
    volume(cases, transposes=True)
    for mix in FLOAT, HYBRID, INT8, (np.int16, np.int16, np.int64):
        matmul(cases, mix)
    matmul(cases, INT8, np.int32)
