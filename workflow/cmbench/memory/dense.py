"""Cosine similarity on a sentence embedder. Its libraries are an optional install, and its weights a download."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cmbench.memory.store import BackendDown

MODEL = "Xenova/all-MiniLM-L6-v2"
_LONGEST, _BATCH = 256, 32  # tokens, as the model was published; texts


class Embedder:
    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            from huggingface_hub import hf_hub_download
            from tokenizers import Tokenizer
        except ImportError:
            raise BackendDown("the embedder is not installed; run: envs/run pip install -r envs/embed.lock") from None
        weights = hf_hub_download(MODEL, "onnx/model.onnx")
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self._tokenizer.enable_truncation(_LONGEST)
        self._tokenizer.enable_padding()
        self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        self.provenance = {
            "model": MODEL,
            "weights_sha256": hashlib.sha256(Path(weights).read_bytes()).hexdigest(),
            "onnxruntime": onnxruntime.__version__,
        }

    def embed(self, texts: Sequence[str]) -> Any:
        """A unit vector per text: the mean over its tokens."""
        order = np.argsort([len(text) for text in texts], kind="stable")  # like lengths need the least padding
        batches = [self._batch([texts[n] for n in order[at : at + _BATCH]]) for at in range(0, len(texts), _BATCH)]
        return np.concatenate(batches)[np.argsort(order)]

    def _batch(self, texts: list[str]) -> Any:
        encoded = self._tokenizer.encode_batch(texts)
        ids, mask = np.array([e.ids for e in encoded]), np.array([e.attention_mask for e in encoded])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = (self._session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@cache
def embedder() -> Embedder:
    return Embedder()


def dense(texts: Sequence[str]) -> Callable[[str], list[int]]:
    vectors = embedder().embed(texts)

    def rank(query: str) -> list[int]:
        order: list[int] = np.argsort(-(vectors @ embedder().embed([query])[0]), kind="stable").tolist()
        return order

    return rank
