"""Between torch and the ONNX graphs of a model file. Weights are stored in 8 or 16 bits."""

import io
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

_WORTH_HALVING, _WORTH_QUANTISING = 2000, 100_000  # values in a weight
_ZERO = 128  # signed weights would overflow on x86 processors without VNNI


def to_graph(module: torch.nn.Module, inputs: Mapping[str, torch.Tensor], outputs: Sequence[str]) -> bytes:
    """Export with the second axis of each input, its frames, left open. `state` is fixed."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.eval().cpu(),
            tuple(inputs.values()),
            buffer,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {1: f"{name}_frames"} for name in (*inputs, *outputs) if "state" not in name},
            opset_version=20,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    # An 8-bit product takes its scale from all of its input, so a stream would depend on its cuts.
    if "state" not in inputs:
        _quantise_products(model)
    _halve_weights(model)
    for node in model.graph.node:
        node.doc_string = ""  # these hold the paths of the exporting machine
    return model.SerializeToString()


def _quantise_products(model: onnx.ModelProto) -> None:
    """The large matrix products in 8 bits, which is faster on processors with VNNI."""
    weights = {weight.name: weight for weight in model.graph.initializer}
    for node in model.graph.node:
        name = node.input[1] if node.op_type == "MatMul" else ""
        if name in weights and np.prod(weights[name].dims) > _WORTH_QUANTISING:
            values = numpy_helper.to_array(weights[name])
            scale = np.abs(values).max(axis=0) / (_ZERO - 1)
            steps = np.round(values / scale + _ZERO).astype(np.uint8)
            weights[name].CopyFrom(numpy_helper.from_array(steps, name))
            extra = {f"{name}.scale": scale, f"{name}.zero": np.full(len(scale), _ZERO, np.uint8)}
            model.graph.initializer.extend(map(numpy_helper.from_array, extra.values(), extra))
            node.op_type, node.domain = "DynamicQuantizeMatMul", "com.microsoft"
            node.input.extend(extra)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _halve_weights(model: onnx.ModelProto) -> None:
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and np.prod(weight.dims) > _WORTH_HALVING:
            name = weight.name
            half = numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            cast = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)


def load_weights(module: torch.nn.Module, graph: bytes, prefix: str) -> None:
    """Fill `module` from the graph's weights whose names start with `prefix`."""
    stored = {
        weight.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(weight)).float()
        for weight in onnx.load_from_string(graph).graph.initializer
        if weight.name.startswith(prefix)
    }
    for name in [name.removesuffix(".scale") for name in stored if name.endswith(".scale")]:
        stored[name] = (stored[name] - stored.pop(f"{name}.zero")) * stored.pop(f"{name}.scale")
    module.load_state_dict({name.removeprefix(prefix): values for name, values in stored.items()})
