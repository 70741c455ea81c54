"""A model as one GGUF file: the user's own, or converted from weights on huggingface.co."""

import hashlib
import json
import os
import re
import tempfile
from pathlib import Path

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.local import llama, local_settings
from cmbench.models.local.cache import cache_folder, making, step
from cmbench.processes.environments import environment

_DATA = ("model*.safetensors", "*.json", "*.txt", "*.jinja", "*.model", "README.md")  # no code, and no pickle


def check_model(run: RunConfig) -> None:
    """Raise if the model is neither a GGUF file nor a well-formed name. Nothing is fetched or built."""
    if _is_file(run):
        if not (path := Path(run.model).expanduser()).is_file():
            raise UserError(f"config: {run.name}: model: {path} is not a file")
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise UserError(f"config: {run.name}: model: {path} is not a GGUF file")
    elif not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", run.model):
        raise UserError(
            f"config: {run.name}: model: {run.model!r} is neither a .gguf file nor a name on huggingface.co, "
            "such as HuggingFaceTB/SmolLM3-3B"
        )


def gguf(run: RunConfig) -> tuple[Path, dict[str, str]]:
    """The model's GGUF file, converted if need be, and its provenance."""
    check_model(run)
    if _is_file(run):
        digest = _sha256(path := Path(run.model).expanduser().absolute())
        return path, {"weights": path.name, "weights_sha256": digest, "gguf_sha256": digest}
    folder = cache_folder() / "models" / run.model.replace("/", "--") / local_settings(run).revision
    path = folder / f"{local_settings(run).quantisation.upper()}.gguf"
    with making(folder):
        if not (path.exists() and path.with_suffix(".json").exists()):
            _convert(run, path)
        return path, json.loads(path.with_suffix(".json").read_bytes()) | {"gguf_sha256": _sha256(path)}


def _is_file(run: RunConfig) -> bool:
    return run.model.lower().endswith(".gguf") or Path(run.model).expanduser().is_file()


def _convert(run: RunConfig, path: Path) -> None:
    python, folder = environment("convert") / "bin" / "python", path.parent
    with tempfile.TemporaryDirectory(dir=folder) as drafts:
        answer, whole, quantised = (Path(drafts, name) for name in ("folder", "f16.gguf", path.name + ".part"))
        download = Path(__file__).with_name("download.py")
        step(
            f"Fetching {run.model}",
            folder,
            python,
            "-I",
            download,
            run.model,
            local_settings(run).revision,
            answer,
            *_DATA,
        )
        weights = _data_alone(Path(answer.read_text("utf-8")), Path(drafts, "weights"))
        if not (files := sorted(weights.glob("model*.safetensors"))):
            raise UserError(f"{run.model}: has no safetensors weights. If it has a GGUF file, download and name that.")
        quantise, converter = (
            llama.program("llama-quantize", local_settings(run).server),
            llama.source() / "convert_hf_to_gguf.py",
        )
        command = (python, converter, weights, "--outtype", "f16", "--outfile", whole)
        step("Converting its weights, offline", folder, *command, variables=_offline(Path(drafts, "hub")))
        step(f"Quantising them to {path.stem}", folder, quantise, whole, quantised, path.stem)
        origin = {
            "weights": f"{run.model} at revision {weights.name}",
            "weights_sha256": " ".join(map(_sha256, files)),
            "converter": f"llama.cpp from the source of llama-cpp-python {llama.VERSION}, through f16",
        }
        path.with_suffix(".json").write_text(json.dumps(origin))
        quantised.rename(path)


def _data_alone(snapshot: Path, within: Path) -> Path:
    """Link a snapshot's data into a new folder of its name. The snapshot may hold code that another program fetched."""
    (folder := within / snapshot.name).mkdir(parents=True)
    for path in {path for pattern in _DATA for path in snapshot.glob(pattern)}:
        (folder / path.name).symlink_to(path.resolve())
    return folder


def _offline(empty: Path) -> dict[str, str]:
    """An environment with no hub and an empty cache, since the converter runs any code that a config names."""
    ours = ("HF_", "HUGGINGFACE_", "HUGGING_FACE_", "TRANSFORMERS_", "PYTORCH_TRANSFORMERS_", "PYTORCH_PRETRAINED_")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return variables | {"HF_HOME": str(empty), "HF_HUB_OFFLINE": "1", "TRANSFORMERS_OFFLINE": "1"}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
