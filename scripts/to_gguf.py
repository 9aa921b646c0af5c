"""Converts SmolLM2's BF16 safetensors to a Q8_0 GGUF, which llama.cpp serves in the tests.

Usage: python scripts/to_gguf.py MODEL_FOLDER OUT.gguf
"""

import json
import struct
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np


def load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def add_shape(writer: gguf.GGUFWriter, config: Any) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, config: Any, folder: Path) -> None:
    tokenizer = load(folder / "tokenizer.json")
    model, kinds = tokenizer["model"], gguf.TokenType
    tokens = sorted(model["vocab"], key=model["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if it in special else kinds.NORMAL for it in tokens])
    writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in model["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(load(folder / "tokenizer_config.json")["chat_template"])


def add_tensors(writer: gguf.GGUFWriter, config: Any, folder: Path) -> None:
    raw = np.memmap(folder / "model.safetensors", np.uint8, "r")
    (size,) = struct.unpack("<Q", raw[:8].tobytes())
    index = json.loads(raw[8 : 8 + size].tobytes())
    index.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, entry in index.items():
        start, end = (8 + size + offset for offset in entry["data_offsets"])
        halves = np.asarray(raw[start:end]).view("<u2")
        tensor = (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
        if heads := rotary.get(name.split(".")[-2]):
            # Rotary pairs lie in two halves in the source, and side by side in GGUF.
            pairs = tensor.reshape(heads, 2, -1, tensor.shape[1])
            tensor = pairs.swapaxes(1, 2).reshape(tensor.shape)
        new_name = names.get_name(name, try_suffixes=(".weight",))
        if tensor.ndim == 1:
            writer.add_tensor(new_name, tensor)
        else:
            q8 = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(new_name, gguf.quants.quantize(tensor, q8), raw_dtype=q8)


def main(folder: Path, out: Path) -> None:
    config = load(folder / "config.json")
    unfinished = out.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, config, folder)
    add_tensors(writer, config, folder)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
