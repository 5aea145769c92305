"""From a path to text."""

import gzip
import os
import zlib
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from hillwise.core.errors import InputError
from hillwise.formats.limits import FREELY_UNPACKED, LIMITS, MAX_PACKING, check_count
from hillwise.formats.signatures import refuse_other_formats

FilePath = str | PathLike[str]


def read_text(path: FilePath, wanted: str | None = None) -> str:
    """The text of a UTF-8 file, which may be gzipped, with every line ending as a line feed."""
    return decode(read_bytes(path, wanted), path)


def read_bytes(path: FilePath, wanted: str | None = None) -> bytes:
    """The content of a file, unpacked if its name ends in .gz. `wanted` is what it is to hold, such as "a graph"."""
    file = Path(path)
    try:
        if file.is_dir():
            raise InputError("this is a folder; give a file", path)
        size = check_count(file.stat().st_size, "bytes", path)
        with file.open("rb") as stream:
            content = _unpacked(stream, size, path) if file.suffix.lower() == ".gz" else _read(stream, path)
    except FileNotFoundError:
        raise InputError("no such file", path) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip file is damaged or cut short: {error}", path) from None
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from None
    if wanted:
        refuse_other_formats(content, path, wanted)
    return content


def _read(stream: BinaryIO | gzip.GzipFile, path: FilePath, packed: BinaryIO | None = None) -> bytes:
    """In blocks, since neither a pipe nor a gzip file tells its size truly. `packed` is what `stream` unpacks."""
    blocks, size = [], 0
    while block := stream.read(2**20):
        blocks.append(block)
        size = check_count(size + len(block), "bytes", path)
        if packed and size > FREELY_UNPACKED + MAX_PACKING * packed.tell():
            raise InputError(f"the file unpacks to over {MAX_PACKING} times its size; if so meant, unpack it", path)
    return b"".join(blocks)


def _unpacked(packed: BinaryIO, size: int, path: FilePath) -> bytes:
    if size > LIMITS["bytes"] // MAX_PACKING // 2:  # a smaller file is stopped by its ratio
        packed.seek(-4, os.SEEK_END)  # where gzip states the size
        if int.from_bytes(packed.read(), "little") > LIMITS["bytes"]:
            raise InputError(f"the file unpacks to over the limit of {LIMITS['bytes']:,} bytes, or is cut short", path)
        packed.seek(0)
    with gzip.GzipFile(fileobj=packed) as stream:
        return _read(stream, path, packed)


def decode(content: bytes, path: FilePath) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text; save the file as UTF-8 text or CSV", path, line) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError("this is not UTF-8 text, as it holds zero bytes; save it as UTF-8 text or CSV", path, line)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def extension(path: FilePath) -> str:
    """The lower-case extension, such as ".csv", not counting ".gz"."""
    return Path(str(path).lower().removesuffix(".gz")).suffix
