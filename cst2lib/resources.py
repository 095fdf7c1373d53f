"""Where the kit's own files are, in a checkout and in an installed wheel."""

import os
from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def bundled(folder: Literal["app", "data", "notebooks"]) -> Path:
    installed = _PACKAGE / "bundled" / folder
    return installed if installed.is_dir() else _PACKAGE.parent / folder


def cache_folder() -> Path:
    """Downloads and finished sweep jobs. `CST2_CACHE` moves it."""
    import pooch

    return Path(os.environ.get("CST2_CACHE") or pooch.os_cache("cst2"))
