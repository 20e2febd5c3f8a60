"""Download the embedded reader's models and convert them, once."""

import json
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from brakes.errors import SetupError
from brakes.wording import excerpt

ENCODER = "Xenova/all-MiniLM-L6-v2"
ENCODER_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
# The score was fitted to exactly these weights.
REVISIONS = {
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9",
}
# Part of the folder's name, so that a release which converts differently does not load an older conversion.
FORMAT = 1


class NotServed(SetupError):
    """The hub cannot be reached, or will not give this model."""


def folder_of(name: str) -> Path:
    cache = Path(os.environ.get("BRAKES_CACHE") or user_cache_path("brakes")).expanduser()
    return cache / "models" / f"{name.replace('/', '--')}-v{FORMAT}"


def model_folder(name: str) -> Path:
    """The model, ready to load. The folder appears whole or not at all, so once it is there no request is made."""
    if not (folder := folder_of(name)).is_dir():
        try:
            _install(name, folder)
        except OSError as error:
            raise SetupError(
                f"{folder.parent.parent}: cannot store {name} ({error.strerror or excerpt(str(error))}); "
                "make room, or set BRAKES_CACHE to another folder"
            ) from error
    return folder


def _install(name: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{folder}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(f"Waiting for another process to set up {name}.")
        lock.acquire()
    try:
        if folder.is_dir():
            return
        work = Path(f"{folder}.partial")
        _download(name, work / "download")
        (work / "download" if name == ENCODER else _converted(name, work)).rename(folder)
        shutil.rmtree(work)
    finally:
        lock.release()


def _converted(name: str, work: Path) -> Path:
    from safetensors import SafetensorError

    from brakes.models.embedded.conversion import convert

    say("Converting it.")
    shutil.rmtree(work / "converted", ignore_errors=True)  # left by an interrupted run
    try:
        convert(work / "download", work / "converted")
    except (SafetensorError, ValueError, KeyError, RuntimeError) as error:
        shutil.rmtree(work)
        raise SetupError(f"the download of {name} is damaged ({excerpt(str(error))}); try again") from error
    return work / "converted"


def _download(name: str, into: Path) -> None:
    """Files that an interrupted run finished are kept."""
    from httpx2 import HTTPError
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import (
        EntryNotFoundError,
        FileMetadataError,
        OfflineModeIsEnabled,
    )
    from huggingface_hub.utils.tqdm import tqdm

    bar: Any = partial(tqdm, mininterval=1)  # unlike the default, this shows in a log as well

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, revision=REVISIONS.get(name), local_dir=into, tqdm_class=bar))

    try:
        # This fails at once, where a download retries for long.
        get_hf_file_metadata(hf_hub_url(name, "config.json", revision=REVISIONS.get(name)))
        say(f"Setting up {name} in {into.parent.parent}. This happens once.")
        for file in ENCODER_FILES if name == ENCODER else ("config.json", "spiece.model"):
            fetch(file)
        if name != ENCODER:
            _fetch_weights(fetch)
    except (HTTPError, EntryNotFoundError, FileMetadataError, OfflineModeIsEnabled) as error:
        raise NotServed(
            f"cannot download {name} from the Hugging Face hub ({excerpt(str(error.__cause__ or error), 100)}); "
            "check the connection, or set BRAKES_CACHE to a copy of another machine's model cache"
        ) from error


def _fetch_weights(fetch: Callable[[str], Path]) -> None:
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        fetch("model.safetensors")
    except RemoteEntryNotFoundError:  # the larger models come in shards
        index = json.loads(fetch("model.safetensors.index.json").read_bytes())
        for shard in sorted(set(index["weight_map"].values())):
            fetch(shard)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
