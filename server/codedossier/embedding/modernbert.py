"""Makes an ONNX graph of a ModernBERT encoder that is published as safetensors, so that it runs without PyTorch."""

import json
import uuid
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  It teaches numpy the bfloat16 that the weights are stored in.
import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from codedossier.embedding.model_files import CONFIG_FILE

# Dossier cuts every text well short of this.
_MAX_TOKENS = 512
_FUSED = "com.microsoft"
_MASKED = -1e4
_BLOCK = 64


class _Graph:
    """Its methods take and return the names of tensors."""

    def __init__(self, proto: GraphProto, weights: Callable[[str], NDArray[Any]], config: dict[str, Any]) -> None:
        self.proto, self.weights, self.config = proto, weights, config
        self._names = map("t{}".format, count())

    def constant(self, values: Any, dtype: Any = np.float32) -> str:
        self.proto.initializer.append(numpy_helper.from_array(np.asarray(values, dtype), name := next(self._names)))
        return name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.proto.node.append(helper.make_node(operator, inputs, [output := next(self._names)], **attributes))
        return output

    def norm(self, states: str, name: str) -> str:
        scale = self.constant(self.weights(f"{name}.weight"))
        return self.add("LayerNormalization", states, scale, epsilon=self.config["norm_eps"])

    def linear(self, states: str, matrix: NDArray[Any]) -> str:
        """In 8 bits, with one scale for all activations. Larger weights would overflow on a CPU without VNNI."""
        scales = np.abs(matrix := matrix.astype(np.float32)).max(axis=1).clip(1e-12) / 63
        packed = self.constant(np.rint(matrix.T / scales), np.int8)
        return self.add("DynamicQuantizeMatMul", states, packed, self.constant(scales), domain=_FUSED)

    def linear_in_blocks(self, states: str, matrix: NDArray[Any]) -> str:
        """With a scale for each block. It takes twice as long, and a few huge activations do not drown the rest."""
        outputs, inputs = matrix.shape
        blocks = matrix.astype(np.float32).reshape(outputs, -1, _BLOCK)
        scales = np.abs(blocks).max(axis=2, keepdims=True).clip(1e-12) / 127
        packed = self.constant(np.rint(blocks / scales) + 128, np.uint8)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        return self.add("MatMulNBits", states, packed, self.constant(scales.reshape(-1)), domain=_FUSED, **shape)


def _attention_biases(graph: _Graph) -> tuple[str, str]:
    """For the layers in which a token sees all others, and for those in which it sees its neighbours."""
    places, axes = graph.add("Unsqueeze", "position_ids", graph.constant([1], np.int64)), graph.constant([3], np.int64)
    rows, columns = graph.add("Unsqueeze", places, axes), graph.add("Unsqueeze", places, graph.constant([2], np.int64))
    distances = graph.add("Abs", graph.add("Sub", rows, columns))
    is_token = graph.add("Cast", "attention_mask", to=TensorProto.BOOL)
    is_token = graph.add("Unsqueeze", is_token, graph.constant([1, 2], np.int64))

    def within(reach: int) -> str:
        is_seen = graph.add("And", is_token, graph.add("LessOrEqual", distances, graph.constant(reach, np.int64)))
        return graph.add("Where", is_seen, graph.constant(0), graph.constant(_MASKED))

    return within(_MAX_TOKENS), within(graph.config["local_attention"] // 2)


def _rotations(graph: _Graph, theta: float) -> tuple[str, str]:
    width = graph.config["hidden_size"] // graph.config["num_attention_heads"]
    angles = np.outer(np.arange(_MAX_TOKENS), theta ** -(np.arange(0, width, 2) / width))
    return graph.constant(np.cos(angles)), graph.constant(np.sin(angles))


def _attend(graph: _Graph, states: str, layer: str, bias: str, rotations: tuple[str, str]) -> str:
    query, key, value = (graph.linear(states, part) for part in np.split(graph.weights(f"{layer}.attn.Wqkv.weight"), 3))
    query, key = (
        graph.add("RotaryEmbedding", each, "position_ids", *rotations, domain=_FUSED) for each in (query, key)
    )
    heads = graph.config["num_attention_heads"]
    attended = graph.add("MultiHeadAttention", query, key, value, "", "", bias, domain=_FUSED, num_heads=heads)
    return graph.linear(attended, graph.weights(f"{layer}.attn.Wo.weight"))


def _feed_forward(graph: _Graph, states: str, layer: str) -> str:
    inner, gate = (graph.linear(states, part) for part in np.split(graph.weights(f"{layer}.mlp.Wi.weight"), 2))
    match graph.config["hidden_activation"]:
        case "gelu":
            activated = graph.add("Gelu", inner, domain=_FUSED)
        case "silu":
            activated = graph.add("QuickGelu", inner, domain=_FUSED, alpha=1.0)
        case other:
            raise ValueError(f"its activation is {other}, and only gelu and silu are supported")
    return graph.linear_in_blocks(graph.add("Mul", activated, gate), graph.weights(f"{layer}.mlp.Wo.weight"))


def _encode(graph: _Graph) -> str:
    config, table = graph.config, graph.weights("embeddings.tok_embeddings.weight")
    embedded = graph.add("Gather", graph.constant(table, table.dtype), "input_ids")
    states = graph.norm(graph.add("Cast", embedded, to=TensorProto.FLOAT), "embeddings.norm")
    biases = _attention_biases(graph)
    rotations = _rotations(graph, config["global_rope_theta"]), _rotations(graph, config["local_rope_theta"])
    for number in range(config["num_hidden_layers"]):
        layer, is_local = f"layers.{number}", number % config["global_attn_every_n_layers"] > 0
        normed = graph.norm(states, f"{layer}.attn_norm") if number else states
        states = graph.add("Add", states, _attend(graph, normed, layer, biases[is_local], rotations[is_local]))
        states = graph.add("Add", states, _feed_forward(graph, graph.norm(states, f"{layer}.mlp_norm"), layer))
    return graph.norm(states, "final_norm")


def save_as_onnx(weights_file: Path, target: Path) -> None:
    config = json.loads(weights_file.with_name(CONFIG_FILE).read_bytes())
    if any(config.get(f"{part}_bias") for part in ("attention", "mlp", "norm")):
        raise ValueError("its layers have biases, which are not supported")
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
        for name in ("input_ids", "attention_mask", "position_ids")
    ]
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    # It is filled in place, from one tensor at a time, since each copy of the whole is large.
    model = helper.make_model(helper.make_graph([], "modernbert", inputs, []), opset_imports=operators, ir_version=8)
    with safe_open(weights_file, "numpy") as weights:
        states = _encode(_Graph(model.graph, weights.get_tensor, config))
    model.graph.output.append(helper.make_tensor_value_info(states, TensorProto.FLOAT, ["texts", "tokens", "width"]))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_suffix(f".{uuid.uuid4().hex}")
    draft.write_bytes(model.SerializeToString())
    draft.replace(target)
