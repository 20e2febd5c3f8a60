"""Download a Flan-T5 model and convert it for CTranslate2, once."""

import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from brakes.errors import SetupError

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
                f"{cache}: cannot store {name} ({error.strerror}); make room, or set BRAKES_CACHE to another folder"
            ) from error
    return folder


def _install(name: str, folder: Path) -> None:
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
        convert(work / "download", work / "converted")
        (work / "converted").rename(folder)
        shutil.rmtree(work)
    finally:
        lock.release()


def _download(name: str, into: Path) -> None:
    from huggingface_hub import snapshot_download

    snapshot_download(name, local_dir=into, allow_patterns=["config.json", "spiece.model", "*.safetensors"])


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
