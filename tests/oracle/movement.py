"""Operators that move values."""

import numpy as np
from model import Operation, Tensor, constant, options

TYPES = [np.float32, np.int8, np.uint8, np.int16, np.int32, np.int64]


def like(x, shape=()):
    return Tensor(list(shape), x.dtype, x.steps)


def indices(cases, shape, limits, dtype=np.int32):
    """Either a constant or an input."""
    values = cases.random.integers(0, limits, shape)
    return constant(values, dtype) if cases.flag() else Tensor(shape, dtype, sample=lambda _: values)


def strided_slice(cases, x):
    """A random Python index, written as TensorFlow writes it."""
    entries, masks = [], dict.fromkeys(["begin", "end", "ellipsis", "newAxis", "shrinkAxis"], 0)
    ellipsis_at = cases.between(0, 2 * len(x.shape))
    skipped = cases.between(1, 2)  # TensorFlow Lite misreads an ellipsis that stands for no axis
    for axis, extent in enumerate(x.shape):
        if axis == ellipsis_at:
            masks["ellipsis"] |= 1 << len(entries)
            entries.append((0, 0, 1))
        if ellipsis_at <= axis < ellipsis_at + skipped:
            continue
        if len(x.shape) < 4 and not masks["newAxis"] and cases.between(0, 5) == 0:
            masks["newAxis"] |= 1 << len(entries)
            entries.append((0, 0, 1))
        low, high = sorted(cases.between(0, extent - 1) for _ in range(2))
        step = cases.pick([1, 1, 2, 3, -1, -2])
        begin, end = (low, high + cases.between(1, 3)) if step > 0 else (high, low - 1 - extent)
        kind = cases.pick(["begin", "end", "shrinkAxis" if step == 1 else None, None, None])
        if kind:
            masks[kind] |= 1 << len(entries)
        entries.append((begin - cases.pick([0, extent]), end, step))
    table = options("StridedSlice", **{f"{name}Mask": mask for name, mask in masks.items()})
    return Operation("STRIDED_SLICE", [x, *map(constant, zip(*entries, strict=True))], [like(x)], table)


def slices(cases, x):
    rank = len(x.shape)
    axis = cases.between(-rank, rank - 1)
    begin = [cases.between(0, extent - 1) for extent in x.shape]
    size = [cases.between(1, extent - first) for extent, first in zip(x.shape, begin, strict=True)]
    yield strided_slice(cases, x)
    yield strided_slice(cases, x)
    yield Operation("SLICE", [x, constant(begin), constant([cases.pick([n, -1]) for n in size])], [like(x)])
    corner = Tensor([rank], np.int32, sample=lambda _: begin)
    yield Operation("SLICE", [x, corner, constant(size)], [like(x)])
    yield Operation("DYNAMIC_UPDATE_SLICE", [x, like(x, size), indices(cases, [rank], 9)], [like(x)])
    yield Operation("REVERSE_V2", [x, constant([axis % rank])], [like(x)])
    extent = x.shape[axis]
    parts = cases.pick([n for n in range(1, 6) if extent % n == 0])
    yield Operation("SPLIT", [constant(axis), x], [like(x) for _ in range(parts)], options("Split", numSplits=parts))
    if extent > 1:
        sizes = constant([-1, cases.between(1, extent - 1)])
        yield Operation("SPLIT_V", [x, sizes, constant(axis)], [like(x), like(x)], options("SplitV", numSplits=2))
    if extent < 10:
        yield Operation("UNPACK", [x], [like(x) for _ in range(extent)], options("Unpack", num=extent, axis=axis))


def growth(cases, x):
    rank = len(x.shape)
    axis = cases.between(-rank, rank - 1)
    other = list(x.shape)
    other[axis] = cases.between(1, 5)
    yield Operation("CONCATENATION", [x, like(x, other)], [like(x)], options("Concatenation", axis=axis))
    yield Operation("PACK", [x, like(x, x.shape)], [like(x)], options("Pack", valuesCount=2, axis=axis))
    yield Operation("TILE", [x, constant([cases.between(1, 3) for _ in x.shape])], [like(x)])
    margins = constant([[cases.between(0, min(extent - 1, 3)) for _ in range(2)] for extent in x.shape])
    yield Operation("PAD", [x, margins], [like(x)])
    yield Operation("PADV2", [x, margins, like(x, [1])], [like(x)])
    yield Operation("MIRROR_PAD", [x, margins], [like(x)], options("MirrorPad", mode=cases.between(0, 1)))
    wide = [2, *(cases.between(1, 4) if extent == 1 else extent for extent in x.shape)]
    yield Operation("BROADCAST_TO", [x, constant(wide)], [like(x)], version=2)
    yield Operation("TRANSPOSE", [x, constant(cases.random.permutation(rank))], [like(x)])
    yield Operation("FILL", [constant(x.shape), like(x)], [like(x)])
    yield Operation("ZEROS_LIKE", [x], [like(x)])
    yield Operation("SHAPE", [x], [Tensor([], np.int64)], options("Shape", outType=4))


def lookups(cases, x):
    rank = len(x.shape)
    axis = cases.between(0, rank - 1)
    shared = cases.pick([0, cases.between(0, axis)])
    picks = indices(cases, x.shape[:shared] + cases.shape(0, 2), x.shape[axis], cases.pick([np.int32, np.int64]))
    yield Operation("GATHER", [x, picks], [like(x)], options("Gather", axis=axis, batchDims=shared))
    depth, count = cases.between(1, rank), cases.between(1, 6)
    points = indices(cases, [count, depth], x.shape[:depth])
    yield Operation("GATHER_ND", [x, points], [like(x)])
    yield Operation("SCATTER_ND", [points, like(x, [count, *x.shape[depth:]]), constant(x.shape)], [like(x)])
    hot = [indices(cases, x.shape[:3], 7), constant(5), like(x), like(x)]
    yield Operation("ONE_HOT", hot, [like(x)], options("OneHot", axis=cases.between(-1, 1)))


def embeddings(cases):
    shape = [cases.between(1, 30), 2 * cases.between(1, 20)]
    rows = indices(cases, [cases.between(1, 9)], shape[0])
    scales = cases.random.uniform(0.01, 0.1, cases.pick([1, shape[0]]))
    tables = [
        constant(cases.values(shape, np.float32), np.float32),
        constant(cases.values(shape, np.int8), np.int8, (scales, 0)),
        constant(cases.values(shape, np.uint8), np.uint8, (scales[0], 0)),
        Tensor(shape, np.int8, (scales, 0), cases.values([shape[0], shape[1] // 2], np.int8), fields={"type": 17}),
    ]
    for table in tables:
        yield Operation("EMBEDDING_LOOKUP", [rows, table], [Tensor([], np.float32)])


def images(cases, dtype):
    block, batch, channels = cases.between(1, 3), cases.between(1, 2), cases.between(1, 9)
    height, width = cases.between(2, 5), cases.between(2, 5)
    x = cases.tensor([batch, height * block, width * block, channels], dtype)
    yield Operation("SPACE_TO_DEPTH", [x], [like(x)], options("SpaceToDepth", blockSize=block))
    deep = like(x, [batch, height, width, channels * block * block])
    yield Operation("DEPTH_TO_SPACE", [deep], [like(x)], options("DepthToSpace", blockSize=block))
    yield Operation("SPACE_TO_BATCH_ND", [x, constant([block, 1]), constant([[1, block - 1], [0, 2]])], [like(x)])
    line = like(x, [batch * block, height, channels])
    yield Operation("SPACE_TO_BATCH_ND", [line, constant([height]), constant([[height, 0]])], [like(x)])
    yield Operation("BATCH_TO_SPACE_ND", [line, constant([block]), constant([[0, 1]])], [like(x)])
    many = like(x, [batch * block * 2, height, width, channels])
    yield Operation("BATCH_TO_SPACE_ND", [many, constant([block, 2]), constant([[1, 0], [1, 2]])], [like(x)])
    table = options("ResizeNearestNeighbor", alignCorners=cases.flag(), halfPixelCenters=cases.flag())
    yield Operation("RESIZE_NEAREST_NEIGHBOR", [x, constant(cases.random.integers(1, 30, 2))], [like(x)], table)


def ranges(cases):
    for dtype in [np.int32, np.int64, np.float32]:
        start, step = cases.random.uniform(-9, 9), cases.pick([-1, 1]) * cases.random.uniform(1, 4)
        bounds = [start, start + step * cases.random.uniform(2, 40), step]
        yield Operation("RANGE", [constant(value, dtype) for value in bounds], [Tensor([], dtype)])


def draw(cases):
    operations = [*embeddings(cases), *ranges(cases)]
    for dtype in cases.random.permutation(TYPES)[:3]:
        x = cases.tensor(cases.shape(1, 5), dtype)
        operations += [*slices(cases, x), *growth(cases, x), *lookups(cases, x), *images(cases, dtype)]
    for operation in operations:
        name = f"{operation.builtin.lower()}_{np.dtype(operation.outputs[0].dtype).name}"
        is_unlisted = operation.builtin in ["BROADCAST_TO", "DYNAMIC_UPDATE_SLICE"]
        cases.add(name, operation, kernels="BUILTIN_WITHOUT_DEFAULT_DELEGATES" if is_unlisted else "BUILTIN_REF")
