"""Between torch and the ONNX graphs of a model file. Weights are stored at half precision."""

import io
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper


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
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and np.prod(weight.dims) > 2000:
            name = weight.name
            half = numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            cast = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    for node in model.graph.node:
        node.doc_string = ""  # these hold the paths of the exporting machine
    return model.SerializeToString()


def load_weights(module: torch.nn.Module, graph: bytes, prefix: str) -> None:
    """Fill `module` from the graph's weights whose names start with `prefix`."""
    weights = {
        weight.name.removesuffix(".half").removeprefix(prefix): torch.tensor(numpy_helper.to_array(weight))
        for weight in onnx.load_from_string(graph).graph.initializer
        if weight.name.startswith(prefix)
    }
    module.load_state_dict(weights)
