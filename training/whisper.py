"""Start the encoder from whisper-tiny's weights (MIT, OpenAI)."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from tonguetrace.learning.network import BLOCKS, WIDTH, Encoder

_PARTS = {
    "attention_norm": "self_attn_layer_norm",
    "mix": "self_attn.out_proj",
    "feed_norm": "final_layer_norm",
    "widen": "fc1",
    "narrow": "fc2",
}


def pretrained_encoder() -> Encoder:
    whole = load_file(hf_hub_download("openai/whisper-tiny", "model.safetensors"))
    theirs = {name.removeprefix("model.encoder."): value for name, value in whole.items()}
    ours = {}
    for name, source in (("stem.first", "conv1"), ("stem.second", "conv2")):
        ours[f"{name}.weight"] = theirs[f"{source}.weight"].permute(2, 1, 0).flatten(0, 1)
        ours[f"{name}.bias"] = theirs[f"{source}.bias"]
    for index in range(BLOCKS):
        block, layer = f"blocks.{index}", f"layers.{index}"
        for kind in ("weight", "bias"):
            for name, source in _PARTS.items():
                ours[f"{block}.{name}.{kind}"] = theirs[f"{layer}.{source}.{kind}"].t()
            # Whisper's keys have no bias.
            parts = [theirs.get(f"{layer}.self_attn.{p}_proj.{kind}", torch.zeros(WIDTH)) for p in "qkv"]
            ours[f"{block}.query_key_value.{kind}"] = torch.cat(parts).t()
    encoder = Encoder()
    encoder.load_state_dict(ours, strict=False)
    return encoder
