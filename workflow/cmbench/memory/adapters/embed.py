"""The sentence embedder that the dense arm and every product share. It is no product, so it declares none."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

MODEL = "Xenova/all-MiniLM-L6-v2"
_LONGEST, _BATCH = 256, 32  # tokens, as the model was published; texts


def _file(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, name)
    return cached if isinstance(cached, str) else str(hf_hub_download(MODEL, name))


class Adapter:
    def start(self) -> dict[str, Any]:
        os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")  # read on import
        import onnxruntime
        from tokenizers import Tokenizer

        weights, options = _file("onnx/model.onnx"), onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the product needs the cores too
        self._tokenizer = Tokenizer.from_file(_file("tokenizer.json"))
        self._tokenizer.enable_truncation(_LONGEST)
        self._tokenizer.enable_padding()
        self._model = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        return {
            "model": MODEL,
            "dimensions": self._batch(["."]).shape[1],
            "weights_sha256": hashlib.sha256(Path(weights).read_bytes()).hexdigest(),
            "onnxruntime": onnxruntime.__version__,
        }

    def embed(self, texts: Sequence[str]) -> bytes:
        """A unit vector of doubles per text: the mean over its tokens."""
        import numpy as np

        order = np.argsort([len(text) for text in texts], kind="stable")  # like lengths need the least padding
        batches = [self._batch([texts[n] for n in order[at : at + _BATCH]]) for at in range(0, len(texts), _BATCH)]
        return bytes(np.concatenate(batches)[np.argsort(order)].astype("float64").tobytes())

    def _batch(self, texts: list[str]) -> Any:
        import numpy as np

        encoded = self._tokenizer.encode_batch(texts)
        ids, mask = np.array([e.ids for e in encoded]), np.array([e.attention_mask for e in encoded])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = (self._model.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)
