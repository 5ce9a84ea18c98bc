"""Functions of one and two values, choices and conversions, in each type that TensorFlow 2.19 has for them."""

import numpy as np
from model import CODES, Operation, Tensor, constant, options

F32, I8, U8, I16, I32, I64, BOOL = np.float32, np.int8, np.uint8, np.int16, np.int32, np.int64, np.bool_

UNARY = {
    "ABS": [F32, I8, I16, I32],
    "CEIL": [F32],
    "COS": [F32],
    "ELU": [F32, I8],
    "EXP": [F32, I8, I16],
    "FLOOR": [F32],
    "GELU": [F32, I8, U8],
    "HARD_SWISH": [F32, I8, U8],
    "LEAKY_RELU": [F32, *CODES],
    "LOG": [F32, I8, I16],
    "LOGICAL_NOT": [BOOL],
    "LOGISTIC": [F32, *CODES],
    "NEG": [F32, I32, I64],
    "RELU": [F32, *CODES],
    "RELU6": [F32, *CODES],
    "RELU_0_TO_1": [F32, I8, U8],
    "RELU_N1_TO_1": [F32, I8, U8],
    "ROUND": [F32],
    "RSQRT": [F32, I8, I16],
    "SIGN": [F32, I32],
    "SIN": [F32],
    "SQRT": [F32],
    "SQUARE": [F32],
    "TANH": [F32, *CODES],
}
COMPARISONS = {
    "EQUAL": [F32, *CODES, I32, I64, BOOL],
    "NOT_EQUAL": [F32, I8, U8, I32, I64, BOOL],
    "LESS": [F32, *CODES, I32, I64],
    "LESS_EQUAL": [F32, I8, U8, I32, I64],
    "GREATER": [F32, I8, U8, I32, I64],
    "GREATER_EQUAL": [F32, *CODES, I32, I64],
}
BINARY = {
    "ADD": [F32, *CODES, I32, I64],
    "SUB": [F32, *CODES, I32, I64],
    "MUL": [F32, *CODES, I32, I64],
    "DIV": [F32, U8, I32],
    "PRELU": [F32, I8, U8],
    "MAXIMUM": [F32, *CODES, I32, I64],
    "MINIMUM": [F32, *CODES, I32, I64],
    "SQUARED_DIFFERENCE": [F32, I8, I32],
    "POW": [F32, I32],
    "ATAN2": [F32],
    "FLOOR_DIV": [F32, I8, I16, I32],
    "FLOOR_MOD": [F32, I8, I16, I32, I64],
    "BITWISE_XOR": [*CODES, I32],
    "RIGHT_SHIFT": [*CODES, I32],
    "LOGICAL_AND": [BOOL],
    "LOGICAL_OR": [BOOL],
    **COMPARISONS,
}
WITHOUT_SCALES = ["FLOOR_DIV", "FLOOR_MOD", "BITWISE_XOR", "RIGHT_SHIFT"]
# BUILTIN_REF does not load these.
OTHER_KERNELS = ["CEIL", "ELU", "ROUND", "SIGN", "ATAN2", "BITWISE_XOR", "RIGHT_SHIFT", "RELU_0_TO_1"]


def add(cases, operation, note=""):
    name, dtype = operation.builtin, operation.inputs[-1].dtype
    kernels = "BUILTIN_WITHOUT_DEFAULT_DELEGATES" if name in OTHER_KERNELS else "BUILTIN_REF"
    cases.add(f"{name.lower()}{note}_{np.dtype(dtype).name}", operation, kernels=kernels)


def zero_of(tensor):
    return tensor.steps[1] if tensor.steps else 0


def every_code(x):
    """Makes the input hold all 8-bit codes, or 16-bit ones from end to end."""
    codes = np.iinfo(x.dtype)
    x.shape = [256 if codes.bits == 8 else 4099]
    x.sample = lambda shape: np.linspace(codes.min, codes.max, shape[0]).round()


def sigmoid_steps(name, dtype):
    if dtype == I16:
        return 2**-15, 0
    return (1 / 256, int(np.iinfo(dtype).min)) if name == "LOGISTIC" else (1 / 128, int(np.iinfo(dtype).min) + 128)


def draw_unary(cases, name, dtype):
    x, y = cases.tensor(cases.shape(0, 5), dtype), cases.tensor([], dtype)
    if dtype in CODES:
        every_code(x)
        if name in ["LOGISTIC", "TANH"]:
            y.steps = sigmoid_steps(name, dtype)
            x.steps = (2.0 ** cases.between(-13, -10), 0) if dtype == I16 and cases.flag() else x.steps
        # TensorFlow's table overflows beyond 2^31 steps.
        if name == "EXP":
            x.steps = cases.steps(dtype, -7, -4.5)
    if name in ["LOG", "RSQRT", "SQRT"]:
        whole = x.sample or (lambda shape: cases.values(shape, dtype))
        x.sample = (
            whole
            if name == "LOG" and x.steps
            else lambda shape: np.maximum(whole(shape), zero_of(x) + 0.01 * (dtype == F32))
        )
    if name == "ROUND":
        x.sample = lambda shape: cases.random.integers(-20, 20, shape) / 4
    tables = {
        "GELU": options("Gelu", approximate=cases.flag()),
        "LEAKY_RELU": options("LeakyRelu", alpha=cases.random.uniform(-1, 2)),
    }
    add(cases, Operation(name, [x], [y], tables.get(name)))


def broadcastable(cases, shape):
    return [cases.pick([extent, extent, 1]) for extent in shape[cases.pick([0, cases.between(0, len(shape))]) :]]


def draw_binary(cases, name, dtype):
    shape = cases.shape(0, 6 if name in ["ADD", "SUB", "MUL"] else 4)
    shapes = (
        [shape, shape]
        if name == "ATAN2"
        else [shape if name == "PRELU" else broadcastable(cases, shape), broadcastable(cases, shape)]
    )
    a, b, y = (cases.tensor(own, dtype) for own in [*shapes, []])
    if name in WITHOUT_SCALES:
        a.steps = b.steps = y.steps = None
    if name in ["MAXIMUM", "MINIMUM"]:
        a.steps = b.steps = y.steps
    if name in COMPARISONS:
        y = Tensor([], BOOL)
        # TensorFlow ignores the scales of int16.
        b.steps = a.steps if dtype == I16 or cases.flag() else b.steps
        if not a.steps and dtype != BOOL:
            a.sample = b.sample = lambda shape: cases.random.integers(-2, 3, shape)
    if name in ["DIV", "FLOOR_DIV", "FLOOR_MOD"]:
        b.sample = lambda shape: np.where((values := cases.values(shape, dtype)) == zero_of(b), zero_of(b) ^ 1, values)
    if name == "DIV" and y.steps:
        # With a divisor above the multiplier, TensorFlow shifts a small quotient by more than 31 bits.
        multiplier = 2 ** cases.random.uniform(2, 7)
        b.steps, y.steps = (b.steps[0], 128), (a.steps[0] / b.steps[0] / multiplier, y.steps[1])
        b.sample = lambda shape: (
            128 + cases.random.integers(1, int(multiplier), shape) * cases.random.choice([-1, 1], shape)
        )
    if name == "RIGHT_SHIFT":
        b.sample = lambda shape: cases.random.integers(0 if dtype == U8 else -2, 40, shape)
    if name == "POW":
        a.sample = lambda shape: cases.random.uniform(0.1, 9, shape)
        b.sample = lambda shape: cases.random.uniform(-3 if dtype == F32 else 0, 6, shape)
    if cases.flag():
        b.data = np.asarray((b.sample or (lambda shape: cases.values(shape, dtype)))(b.shape), dtype)
    clamps = name in ["ADD", "SUB", "MUL", "DIV"]
    table = options(name.title(), fusedActivationFunction=cases.between(0, 3)) if clamps else None
    add(cases, Operation(name, [a, b], [y], table))


def draw_special_forms(cases):
    shape = cases.shape()
    for name in ["ADD", "SUB"]:
        scales = cases.random.permutation([2.0**-12, 2.0 ** -cases.between(12, 18)])
        inputs = [Tensor(shape, I16, (float(scale), 0)) for scale in scales]
        table = options(name.title(), fusedActivationFunction=cases.between(0, 3), potScaleInt16=cases.flag())
        add(cases, Operation(name, inputs, [Tensor([], I16, (2.0**-12, 0))], table), "_shifts")
    for name in ["ADD", "MUL"]:
        add(
            cases,
            Operation(name, [Tensor(shape, I16), Tensor(shape, I16)], [Tensor([], I16)], options(name.title())),
            "_plain",
        )
    add(cases, Operation("ABS", [Tensor(shape, I16)], [Tensor([], I16)]), "_plain")
    for dtype, zero_point in [(I8, 0), (U8, 128)]:
        fractions = [Tensor([999], I16, (2**-15, 0)) for _ in range(2)]
        add(cases, Operation("MUL", fractions, [Tensor([], dtype, (2**-7, zero_point))], options("Mul")), "_narrowing")
    exponent = constant(cases.pick([2, 3, 5, 0, -1, -2, 17]), F32)
    add(cases, Operation("POW", [Tensor(shape, F32), exponent], [Tensor([], F32)]), "_constant")
    dtype = cases.pick([F32, I32])
    add(cases, Operation("ADD_N", [Tensor(shape, dtype) for _ in range(cases.between(2, 5))], [Tensor([], dtype)]))
    low, high = sorted(cases.random.uniform(-3, 3, 2))
    table = options("FakeQuant", min=low, max=high, numBits=cases.between(2, 16))
    add(cases, Operation("FAKE_QUANT", [Tensor(shape, F32)], [Tensor([], F32)], table))


def draw_select(cases, dtype):
    shape, steps = cases.shape(), cases.steps(dtype)
    for name, shapes in [
        ("SELECT", [cases.pick([shape, shape[:1], []]), shape, shape]),
        ("SELECT_V2", [broadcastable(cases, shape), shape, broadcastable(cases, shape)]),
    ]:
        inputs = [Tensor(shapes[0], BOOL), *(Tensor(own, dtype, steps) for own in shapes[1:])]
        add(cases, Operation(name, inputs, [Tensor(shape, dtype, steps)]))


def draw_conversions(cases):
    shape = cases.shape()
    every_type = [F32, np.float16, *CODES, I32, I64, BOOL]
    for source in every_type:
        target = cases.pick(every_type)
        x = Tensor(shape, source)
        # TensorFlow leaves a float that does not fit to the processor.
        if np.issubdtype(source, np.floating):
            x.sample = lambda shape, target=target: cases.random.uniform(0 if target == U8 else -100, 100, shape)
        add(cases, Operation("CAST", [x], [Tensor([], target)]), f"_to_{np.dtype(target).name}")
    for source, targets in {F32: CODES, I8: [I8, U8], U8: [I8, U8], I16: [I8, I16, I32], I32: [I8, I16]}.items():
        for target in targets:
            x, y = (Tensor(shape, dtype, cases.steps(I16 if dtype == I32 else dtype)) for dtype in [source, target])
            add(cases, Operation("QUANTIZE", [x], [y]), f"_to_{np.dtype(target).name}")
    for dtype in [*CODES, np.float16]:
        add(cases, Operation("DEQUANTIZE", [cases.tensor(shape, dtype)], [Tensor([], F32)]))
    for dtype in [I8, U8]:
        axis = cases.between(0, len(shape) - 1)
        scales, zero_points = zip(*(cases.steps(dtype) for _ in range(shape[axis])), strict=True)
        codes = Tensor(shape, dtype, (list(scales), list(zero_points)), axis=axis)
        add(cases, Operation("QUANTIZE", [Tensor(shape, F32)], [codes]), "_per_axis")
        add(cases, Operation("DEQUANTIZE", [codes], [Tensor([], F32)]), "_per_axis")


def draw(cases):
    for table, draw_one in [(UNARY, draw_unary), (BINARY, draw_binary)]:
        for name, types in table.items():
            for dtype in types:
                draw_one(cases, name, dtype)
    draw_special_forms(cases)
    for dtype in [F32, *CODES, I32, I64, BOOL]:
        draw_select(cases, dtype)
    draw_conversions(cases)
