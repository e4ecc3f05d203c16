"""What transformers and tokenizers say, for comparison with Pushdown.

    reference.py tokenize MODEL_DIR   a JSON list of texts -> a list of lists of ids
    reference.py score MODEL_DIR      a JSON list of lists of ids -> a list of Predictions
    reference.py generate DIR         a JSON text to train on -> the folders of tiny random checkpoints, under DIR

Requests come on standard input and answers go to standard output. Nothing is downloaded.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"

from tokenizers import (
    Regex,
    Tokenizer,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

CONTROLS = ["<|endoftext|>", "<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"]
WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}%s| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"


class Prediction(TypedDict):
    """For each token after the first: the model's choice in its place, and its own log-probability."""

    best: list[int]
    logProbabilities: list[float]


def tokenize(folder: Path, texts: list[str]) -> list[list[int]]:
    spec = json.loads((folder / "tokenizer.json").read_bytes())
    spec["added_tokens"] = []  # Source text that spells one is still text.
    tokenizer = Tokenizer.from_str(json.dumps(spec))
    return [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]


def score(folder: Path, sequences: list[list[int]]) -> list[Prediction]:
    import torch
    from transformers import AutoModelForCausalLM

    model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    predictions: list[Prediction] = []
    with torch.inference_mode():
        for sequence in sequences:
            ids = torch.tensor(sequence)
            scores = model(ids[None, :-1]).logits[0].log_softmax(-1)
            following = scores.gather(1, ids[1:, None])[:, 0]
            predictions.append(
                {
                    "best": scores.argmax(-1).tolist(),
                    "logProbabilities": following.tolist(),
                }
            )
    return predictions


def train_tokenizer(text: str, like_llama: bool) -> Tokenizer:
    """A small tokenizer with the settings of Llama 3 or of Qwen2."""
    tokenizer = Tokenizer(models.BPE(ignore_merges=like_llama))
    split = pre_tokenizers.Split(
        Regex(WORDS % ("{1,3}" if like_llama else "")), "isolated"
    )
    byte_level = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, byte_level])
    trainer = trainers.BpeTrainer(
        vocab_size=600,
        special_tokens=CONTROLS,
        initial_alphabet=byte_level.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([text], trainer)
    if like_llama:
        tokenizer.post_processor = processors.TemplateProcessing(
            single=f"{CONTROLS[0]} $A", special_tokens=[(CONTROLS[0], 0)]
        )
    else:
        tokenizer.normalizer = normalizers.NFC()
    return tokenizer


def generate(parent: Path, text: str) -> list[str]:
    """Between them, the checkpoints have every layout that the converter accepts."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    llama3_rope = {
        "rope_type": "llama3",
        "rope_theta": 500.0,
        "factor": 8.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 64,
    }
    variants: list[tuple[str, torch.dtype, str, dict[str, Any]]] = [
        ("qwen2-tied-bf16", torch.bfloat16, "1GB", {"tie_word_embeddings": True}),
        (
            "qwen2-untied-f16-sharded",
            torch.float16,
            "60KB",
            {"tie_word_embeddings": False},
        ),
        (
            "llama-biased-f32",
            torch.float32,
            "1GB",
            {"attention_bias": True, "mlp_bias": True, "head_dim": 32},
        ),
        ("llama-scaled-rope", torch.bfloat16, "1GB", {"rope_parameters": llama3_rope}),
    ]
    torch.manual_seed(0)
    for name, dtype, shard_size, settings in variants:
        family = name.split("-")[0]
        config = AutoConfig.for_model(
            family,
            vocab_size=640,
            hidden_size=64,
            intermediate_size=136,  # No block size divides it.
            num_hidden_layers=2,
            num_attention_heads=4,
            num_key_value_heads=2,
            eos_token_id=0,
            **settings,
        )
        model = AutoModelForCausalLM.from_config(config)
        for key, parameter in model.named_parameters():
            # Biases start at 0 and gains at 1, which would hide a converter that left them out.
            torch.nn.init.normal_(
                parameter, mean=1.0 if "norm" in key else 0.0, std=0.15
            )
        model.to(dtype).save_pretrained(parent / name, max_shard_size=shard_size)
        train_tokenizer(text, like_llama=family == "llama").save(
            str(parent / name / "tokenizer.json")
        )
    return [str(parent / name) for name, *_ in variants]


def main() -> None:
    commands: dict[str, Callable[[Path, Any], object]] = {
        "tokenize": tokenize,
        "score": score,
        "generate": generate,
    }
    json.dump(
        commands[sys.argv[1]](Path(sys.argv[2]), json.load(sys.stdin.buffer)),
        sys.stdout,
    )


if __name__ == "__main__":
    main()
