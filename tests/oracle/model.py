"""Builds .tflite files by hand, and writes them as cases with TensorFlow's answers."""

from dataclasses import dataclass, field
from pathlib import Path

import flatbuffers
import numpy as np
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema

CODES = [np.int8, np.uint8, np.int16]


@dataclass(eq=False)
class Tensor:
    """An input, unless it has data, is state or is an operator's result. A result's shape may be left empty."""

    shape: list
    dtype: type
    steps: tuple | None = None  # (scales, zero points), each a number or a list
    data: np.ndarray | None = None
    axis: int = 0  # of per-axis scales
    is_state: bool = False
    sample: object = None  # draws an input's values from its shape, if the default ones will not do
    fields: dict = field(default_factory=dict)  # of the schema's Tensor, set last


@dataclass
class Operation:
    builtin: str  # such as "CONV_2D", or a custom operator's name
    inputs: list  # None for one that is left out
    outputs: list
    options: tuple | None = None  # from options()
    version: int = 1
    intermediates: list = field(default_factory=list)
    custom_options: bytes | None = None


@dataclass
class Graph:
    operations: list
    inputs: list | None = None  # by default, whatever nothing else defines
    outputs: list | None = None  # by default, the last operator's


def constant(values, dtype=np.int32, steps=None, axis=0):
    values = np.asarray(values, dtype)
    return Tensor(list(values.shape), dtype, steps, values, axis)


def options(table, **fields):
    """For example options("Conv2D", strideW=2)."""
    made = getattr(schema, f"{table}OptionsT")()
    for name, value in fields.items():
        assert hasattr(made, name), name
        setattr(made, name, value)
    return getattr(schema.BuiltinOptions, f"{table}Options"), made


def pack_tensor(tensor, name, model):
    packed = schema.TensorT()
    packed.name, packed.shape, packed.isVariable = name, [int(extent) for extent in tensor.shape], tensor.is_state
    packed.type = getattr(schema.TensorType, np.dtype(tensor.dtype).name.upper())
    if tensor.steps:
        packed.quantization = schema.QuantizationParametersT()
        scales, zero_points = np.broadcast_arrays(np.atleast_1d(tensor.steps[0]), tensor.steps[1])
        packed.quantization.scale, packed.quantization.zeroPoint = scales.tolist(), zero_points.tolist()
        packed.quantization.quantizedDimension = tensor.axis
    if tensor.data is not None:
        packed.buffer = len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = np.frombuffer(np.asarray(tensor.data, tensor.dtype).tobytes(), np.uint8)
    for key, value in tensor.fields.items():
        setattr(packed, key, value)
    return packed


def pack_graph(graph, model):
    operations = graph.operations
    results = [tensor for operation in operations for tensor in operation.outputs + operation.intermediates]
    read = [tensor for operation in operations for tensor in operation.inputs if tensor is not None]
    if graph.inputs is None:
        defined = set(results)
        graph.inputs = [t for t in dict.fromkeys(read) if t.data is None and not t.is_state and t not in defined]
    if graph.outputs is None:
        graph.outputs = operations[-1].outputs
    number = {tensor: i for i, tensor in enumerate(dict.fromkeys(graph.inputs + read + results + graph.outputs))}

    packed = schema.SubGraphT()
    packed.tensors = [pack_tensor(tensor, f"t{i}", model) for tensor, i in number.items()]
    packed.inputs, packed.outputs = [number[t] for t in graph.inputs], [number[t] for t in graph.outputs]
    packed.operators = []
    for operation in operations:
        code = schema.OperatorCodeT()
        code.builtinCode = getattr(schema.BuiltinOperator, operation.builtin, schema.BuiltinOperator.CUSTOM)
        code.deprecatedBuiltinCode, code.version = min(code.builtinCode, 127), operation.version
        if code.builtinCode == schema.BuiltinOperator.CUSTOM:
            code.customCode = operation.builtin
        step = schema.OperatorT()
        step.opcodeIndex = len(model.operatorCodes)
        step.inputs = [-1 if tensor is None else number[tensor] for tensor in operation.inputs]
        step.outputs = [number[tensor] for tensor in operation.outputs]
        step.intermediates = [number[tensor] for tensor in operation.intermediates]
        if operation.options:
            step.builtinOptionsType, step.builtinOptions = operation.options
        if operation.custom_options:
            step.customOptions = list(operation.custom_options)
        model.operatorCodes.append(code)
        packed.operators.append(step)
    return packed


def pack_model(graphs):
    model = schema.ModelT()
    model.version, model.buffers, model.operatorCodes = 3, [schema.BufferT()], []
    model.subgraphs = [pack_graph(graph, model) for graph in graphs]
    builder = flatbuffers.Builder(0)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class Cases:
    """Random numbers, and a folder of cases as check-cases reads them."""

    def __init__(self, folder, seed):
        self.folder = Path(folder)
        self.random = np.random.default_rng(seed)
        self.written = 0
        self.refused = []

    def between(self, low, high):
        return int(self.random.integers(low, high + 1))

    def pick(self, choices):
        return choices[self.between(0, len(choices) - 1)]

    def flag(self):
        return self.pick([False, True])

    def shape(self, least_rank=1, most_rank=4):
        rank = self.between(least_rank, most_rank)
        last = self.pick([self.between(1, 9), self.between(10, 70)])
        return [*(self.between(1, 6) for _ in range(rank - 1)), last][:rank]

    def steps(self, dtype, low=-7, high=-2):
        """A scale from 2^low to 2^high, or 256 times finer for int16, and a zero point. None for a plain type."""
        scale = float(2 ** self.random.uniform(low, high))
        if dtype == np.int16:
            return scale / 256, 0
        return (scale, self.between(np.iinfo(dtype).min, np.iinfo(dtype).max)) if dtype in CODES else None

    def values(self, shape, dtype):
        if np.issubdtype(dtype, np.floating):
            return self.random.uniform(-3, 3, shape).astype(dtype)
        if dtype in CODES:
            return self.random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max + 1, shape).astype(dtype)
        return self.random.integers(*((0, 2) if dtype == np.bool_ else (-1000, 1000)), shape).astype(dtype)

    def tensor(self, shape, dtype):
        return Tensor(shape, dtype, self.steps(dtype))

    def add(self, name, *graphs, runs=None, kernels="BUILTIN_REF"):
        """Takes one Operation, or a Graph for each subgraph. A name with "hybrid" gets check-cases' loose bound."""
        graphs = [Graph([graph]) if isinstance(graph, Operation) else graph for graph in graphs]
        content = pack_model(graphs)
        samplers = [
            tensor.sample or (lambda shape, t=tensor: self.values(shape, t.dtype)) for tensor in graphs[0].inputs
        ]
        self.add_file(name, content, samplers, runs=runs, kernels=kernels)

    def add_file(self, name, content, samplers, runs=None, kernels="BUILTIN_REF", shapes=None):
        """With `runs`, the case is a sequence, over which state carries. One that TensorFlow refuses is left out."""
        resolver = getattr(tf.lite.experimental.OpResolverType, kernels)
        try:
            interpreter = tf.lite.Interpreter(model_content=content, experimental_op_resolver_type=resolver)
            for port, shape in zip(interpreter.get_input_details(), shapes or [], strict=False):
                interpreter.resize_tensor_input(port["index"], shape)
            interpreter.allocate_tensors()
            records = [self.run(interpreter, samplers) for _ in range(runs or 1)]
        except (RuntimeError, ValueError) as error:
            self.refused.append(f"{name}: {str(error)[:140]}")
            return
        model = self.folder / f"{name}_{self.written}"
        case = model / ("sequence0" if runs else "case0")
        case.mkdir(parents=True, exist_ok=True)
        (model / "model.tflite").write_bytes(content)
        for stem in records[0]:
            np.save(case / stem, np.stack([record[stem] for record in records]) if runs else records[0][stem])
        self.written += 1

    @staticmethod
    def run(interpreter, samplers):
        record = {}
        for i, (port, sample) in enumerate(zip(interpreter.get_input_details(), samplers, strict=True)):
            record[f"input{i}"] = np.asarray(sample(port["shape"]), port["dtype"])
            interpreter.set_tensor(port["index"], record[f"input{i}"])
        interpreter.invoke()
        for i, port in enumerate(interpreter.get_output_details()):
            record[f"output{i}"] = interpreter.get_tensor(port["index"])
        return record
