"""From a user's file to its text."""

import gzip
import io
import os
import re
import zlib
from math import inf
from typing import IO, NamedTuple

from cst2lib.corpus import limits
from cst2lib.errors import Cst2Error

Source = str | os.PathLike[str] | bytes | IO[bytes]

_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}  # best first
_MEMORY_PER_BYTE = 30  # what reading takes at its peak


class Text(NamedTuple):
    name: str
    content: str
    encoding: str = "UTF-8"


def read_text(source: Source, name: str | None = None) -> Text:
    import charset_normalizer

    is_path = isinstance(source, str | os.PathLike)
    name = name or str(source if is_path else getattr(source, "name", "The file"))
    data = _unpacked(source, name)
    # With no threshold, odd words cannot make a valid file look like noise.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=list(_ENCODINGS), threshold=inf, preemptive_behaviour=False
    )
    readings = {encoding: match for match in matches for encoding in match.could_be_from_charset}
    encoding = next((encoding for encoding in _ENCODINGS if encoding in readings), None)
    if encoding is None or "\0" in (content := str(readings[encoding])):
        raise Cst2Error(
            f"{name} is not text in {', '.join(_ENCODINGS.values())}. Save it as UTF-8 text; "
            "save a workbook as 'CSV UTF-8', and take a file out of its zip."
        )
    if re.match(r'\s*\[?\s*\{\s*"[^"\n]+"\s*:', content):
        raise Cst2Error(f"{name} is JSON. Export it as CoNLL columns, one word a line.")
    return Text(name, content, _ENCODINGS[encoding])


def _unpacked(source: Source, name: str) -> bytes:
    most = limits.FILE_BYTES + 1
    try:
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                data = file.read(most)
        else:
            data = source if isinstance(source, bytes) else source.read(most)
    except OSError as error:
        raise Cst2Error(f"Could not open {name}: {error.strerror}. Check the path.") from error
    if data.startswith(b"\x1f\x8b") and len(data) < most:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most)
        except (OSError, EOFError, zlib.error) as error:
            raise Cst2Error(f"{name} is a damaged gzip file ({error}). Copy it again.") from error
    if len(data) >= most:
        raise Cst2Error(
            f"{name} holds more than the limit of {limits.FILE_BYTES // 2**20} MB of text. "
            "Use a part of it."
        )
    _check_memory(name, len(data) * _MEMORY_PER_BYTE)
    return data


def _check_memory(name: str, needed: int) -> None:
    import psutil

    if needed > (free := psutil.virtual_memory().available):
        raise Cst2Error(
            f"Reading {name} takes about {needed / 2**30:.1f} GB of memory, and "
            f"{free / 2**30:.1f} GB is free. Close other programs, or use a part of the file."
        )
