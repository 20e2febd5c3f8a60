"""Download a Flan-T5 model and convert it for CTranslate2, once."""

import json
import os
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from brakes.errors import SetupError
from brakes.wording import excerpt

# Part of the folder's name, so that a release which converts differently does not load an older conversion.
FORMAT = 1


def model_folder(name: str) -> Path:
    """The converted model. The folder appears whole or not at all, so once it is there no request is made."""
    cache = Path(os.environ.get("BRAKES_CACHE") or user_cache_path("brakes")).expanduser()
    folder = cache / "models" / f"{name.replace('/', '--')}-v{FORMAT}"
    if not folder.is_dir():
        try:
            _install(name, folder)
        except OSError as error:
            raise SetupError(
                f"{cache}: cannot store {name} ({error.strerror or excerpt(str(error))}); "
                "make room, or set BRAKES_CACHE to another folder"
            ) from error
    return folder


def _install(name: str, folder: Path) -> None:
    from safetensors import SafetensorError

    from brakes.models.embedded.conversion import convert

    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{folder}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        _say(f"Waiting for another process to set up {name}.")
        lock.acquire()
    try:
        if folder.is_dir():
            return
        _say(f"Setting up {name} in {folder.parent}. This happens once.")
        work = Path(f"{folder}.partial")
        _download(name, work / "download")
        _say("Converting it.")
        shutil.rmtree(work / "converted", ignore_errors=True)  # left by an interrupted run
        try:
            convert(work / "download", work / "converted")
        except (SafetensorError, ValueError, KeyError, RuntimeError) as error:
            shutil.rmtree(work)
            raise SetupError(f"the download of {name} is damaged ({excerpt(str(error))}); try again") from error
        (work / "converted").rename(folder)
        shutil.rmtree(work)
    finally:
        lock.release()


def _download(name: str, into: Path) -> None:
    """Files that an interrupted run finished are kept."""
    from httpx2 import HTTPError
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import (
        EntryNotFoundError,
        FileMetadataError,
        OfflineModeIsEnabled,
        RemoteEntryNotFoundError,
    )
    from huggingface_hub.utils.tqdm import tqdm

    bar: Any = partial(tqdm, mininterval=1)  # unlike the default, this shows in a log as well

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, local_dir=into, tqdm_class=bar))

    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json"))  # fails at once, where a download retries for long
        fetch("config.json")
        fetch("spiece.model")
        try:
            fetch("model.safetensors")
        except RemoteEntryNotFoundError:  # the larger models come in shards
            index = json.loads(fetch("model.safetensors.index.json").read_bytes())
            for shard in sorted(set(index["weight_map"].values())):
                fetch(shard)
    except (HTTPError, EntryNotFoundError, FileMetadataError, OfflineModeIsEnabled) as error:
        raise SetupError(
            f"cannot download {name} from the Hugging Face hub ({excerpt(str(error.__cause__ or error), 100)}); "
            "check the connection, or set BRAKES_CACHE to a copy of another machine's model cache"
        ) from error


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
