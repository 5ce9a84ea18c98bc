"""The statistics family. Python has a module of that name already."""

import numpy as np
from flatbuffers import flexbuffers
from model import CODES, Operation, Tensor, constant, options

REAL = [np.float32, *CODES]
NUMBERS = [*REAL, np.int32, np.int64]
# For operators that the reference kernels lack, or get wrong.
OPTIMISED = "BUILTIN_WITHOUT_DEFAULT_DELEGATES"


def add(cases, builtin, inputs, outputs, table=None, **how):
    name = f"{builtin.lower()}_{np.dtype(inputs[0].dtype).name}"
    cases.add(name, Operation(builtin, inputs, outputs, table), **how)


def like(x):
    return Tensor([], x.dtype, x.steps)


def reduce(cases, builtin, dtype):
    x = cases.tensor(cases.shape(1, 5), dtype)
    rank = len(x.shape)
    axes = [cases.between(-rank, rank - 1) for _ in range(cases.between(0, rank + 1))]
    y = like(x)
    if builtin == "REDUCE_PROD":
        # Few factors, as TensorFlow overflows with many.
        x.shape = [cases.between(1, 3) for _ in range(rank)]
        axes = axes[:1]
    if dtype in CODES and builtin in ("MEAN", "SUM", "REDUCE_PROD"):
        y.steps = cases.steps(dtype, *((-7, -2) if builtin == "MEAN" else (-4, 2)))
    if builtin == "SUM" and dtype == np.int16:
        # TensorFlow 2.19 does not rescale these, and wraps.
        y.steps, x.sample = x.steps, lambda shape: cases.random.integers(-100, 100, shape)
    if dtype == np.bool_:
        x.sample = lambda shape: (cases.random.random(shape) < 0.1) == (builtin == "REDUCE_ANY")
    # The reference kernel sums int8 as if it were uint8.
    is_signed_sum = builtin == "SUM" and dtype == np.int8
    table = options("Reducer", keepDims=cases.flag())
    add(cases, builtin, [x, constant(axes)], [y], table, kernels=OPTIMISED if is_signed_sum else "BUILTIN_REF")


def rank_values(cases, dtype):
    x = cases.tensor(cases.shape(), dtype)
    if cases.flag():
        x.sample = lambda shape: cases.random.integers(0, 4, shape)  # many ties
    if dtype not in (np.int16, np.int64):
        axis = constant([cases.pick([-1, cases.between(0, len(x.shape) - 1)])], cases.pick([np.int32, np.int64]))
        positions, code = cases.pick([(np.int32, 2), (np.int64, 4)])
        add(cases, "ARG_MAX", [x, axis], [Tensor([], positions)], options("ArgMax", outputType=code))
        add(cases, "ARG_MIN", [x, axis], [Tensor([], positions)], options("ArgMin", outputType=code))
    if dtype != np.bool_:
        count = constant(cases.between(1, x.shape[-1]), cases.pick([np.int32, np.int16]))
        add(cases, "TOPK_V2", [x, count], [like(x), Tensor([], cases.pick([np.int32, np.int16]))])


def cumulative_sum(cases, dtype):
    x = cases.tensor(cases.shape(), dtype)
    axis = constant(cases.between(-len(x.shape), len(x.shape) - 1))
    table = options("Cumsum", exclusive=cases.flag(), reverse=cases.flag())
    add(cases, "CUMSUM", [x, axis], [like(x)], table, kernels=OPTIMISED)


def normalize(cases, dtype):
    x = Tensor(cases.shape(), dtype, cases.steps(dtype, -7, 1))
    table = options("Softmax", beta=cases.pick([1.0, 2 ** cases.random.uniform(-2, 2)]))
    if dtype == np.int16:
        add(cases, "SOFTMAX", [x], [Tensor([], dtype, (2**-15, 0))], table)
        return
    low = np.iinfo(dtype).min if x.steps else 0
    add(cases, "SOFTMAX", [x], [Tensor([], dtype, x.steps and (2**-8, low))], table)
    add(cases, "LOG_SOFTMAX", [x], [Tensor([], dtype, x.steps and (2**-4, low + 255))])
    add(cases, "L2_NORMALIZATION", [x], [Tensor([], dtype, x.steps and (2**-7, low + 128))], options("L2Norm"))
    if x.steps:
        add(cases, "SOFTMAX", [x], [Tensor([], np.int16, (2**-16, -32768))], table)


def local_response(cases):
    x = cases.tensor(cases.shape(4, 4), np.float32)
    bias, alpha, beta = cases.random.uniform([0.5, 0, 0.3], [2, 1, 1.2])
    table = options("LocalResponseNormalization", radius=cases.between(0, 6), bias=bias, alpha=alpha, beta=beta)
    add(cases, "LOCAL_RESPONSE_NORMALIZATION", [x], [like(x)], table, kernels=OPTIMISED)


def image(cases, dtype, least=1):
    channels = cases.pick([1, 2, 3, cases.between(4, 40)])
    return cases.tensor([cases.between(1, 2), cases.between(least, 14), cases.between(least, 14), channels], dtype)


def pool(cases, builtin, dtype):
    x = image(cases, dtype, least=5)
    table = options(
        "Pool2D",
        padding=cases.between(0, 1),
        strideH=cases.between(1, 3),
        strideW=cases.between(1, 3),
        filterHeight=cases.between(1, 5),
        filterWidth=cases.between(1, 5),
        fusedActivationFunction=cases.between(0, 3),
    )
    add(cases, builtin, [x], [like(x)], table)


def resize(cases, dtype):
    x = image(cases, dtype)
    corners, centres = cases.pick([(False, False), (True, False), (False, True)])
    factor = cases.pick([0, 0, 2, 4])
    size = [factor * (extent - corners) + corners if factor else cases.between(1, 30) for extent in x.shape[1:3]]
    table = options("ResizeBilinear", alignCorners=corners, halfPixelCenters=centres)
    add(cases, "RESIZE_BILINEAR", [x, constant(size)], [like(x)], table)


def detect(cases):
    boxes, classes = cases.between(30, 60), cases.between(1, 3)
    box_type, score_type = cases.pick([np.float32, np.uint8]), cases.pick([np.float32, np.uint8])
    encodings = Tensor([1, boxes, 4], box_type, (1 / 32, 128) if box_type == np.uint8 else None)
    codes = cases.random.integers(20, 255, [boxes, 4])
    anchors = constant(codes, np.uint8, (1 / 256, 0)) if box_type == np.uint8 else constant(codes / 256, np.float32)
    scores = Tensor([1, boxes, classes + cases.flag()], score_type, (1 / 256, 0) if score_type == np.uint8 else None)
    # TensorFlow leaves open the order of ties and what unused slots hold, so there are none.
    scores.sample = lambda shape: cases.random.permutation(256)[: np.prod(shape)].reshape(shape)
    attributes = {
        "num_classes": classes,
        "max_detections": cases.between(1, 4),
        "max_classes_per_detection": 1,
        "use_regular_nms": cases.flag(),
        "nms_score_threshold": 0.1,
        "nms_iou_threshold": cases.random.uniform(0.3, 0.7),
        **dict.fromkeys(["y_scale", "x_scale"], 10.0),
        **dict.fromkeys(["h_scale", "w_scale"], 5.0),
    }
    outputs = [Tensor([], np.float32) for _ in range(4)]
    custom = bytes(flexbuffers.Dumps(attributes))
    cases.add(
        "detection",
        Operation("TFLite_Detection_PostProcess", [encodings, scores, anchors], outputs, custom_options=custom),
    )


def draw(cases):
    for dtype in NUMBERS:
        for builtin in ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"):
            reduce(cases, builtin, dtype)
        if dtype != np.uint8:
            reduce(cases, "REDUCE_PROD", dtype)
    for builtin in ("REDUCE_ANY", "REDUCE_ALL"):
        reduce(cases, builtin, np.bool_)
    for dtype in [*NUMBERS, np.bool_]:
        rank_values(cases, dtype)
    for dtype in (np.float32, np.int32, np.int64):
        cumulative_sum(cases, dtype)
    for dtype in REAL:
        normalize(cases, dtype)
        pool(cases, "MAX_POOL_2D", dtype)
        pool(cases, "AVERAGE_POOL_2D", dtype)
        resize(cases, dtype)
    pool(cases, "L2_POOL_2D", np.float32)
    local_response(cases)
    detect(cases)
