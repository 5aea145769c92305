"""From a path to text."""

import gzip
import zlib
from os import PathLike
from pathlib import Path

from hillwise.core.errors import InputError
from hillwise.formats.limits import LIMITS, check_count

FilePath = str | PathLike[str]


def read_text(path: FilePath) -> str:
    """The text of a UTF-8 file, which may be gzipped, with every line ending as a line feed."""
    return decode(read_bytes(path), path)


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, unpacked if its name ends in .gz."""
    file = Path(path)
    try:
        if file.is_dir():
            raise InputError("this is a folder; give a file", path)
        check_count(file.stat().st_size, "bytes", path)
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            blocks: list[bytes] = []
            while block := stream.read(2**20):
                blocks.append(block)
                if (len(blocks) - 1) * 2**20 >= LIMITS["bytes"]:
                    raise InputError(f"the file unpacks to more than the limit of {LIMITS['bytes']:,} bytes", path)
            return b"".join(blocks)
    except FileNotFoundError:
        raise InputError("no such file", path) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip file is damaged or cut short: {error}", path) from None
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from None


def decode(content: bytes, path: FilePath) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text; save the file as UTF-8 text or CSV", path, line) from None
    if "\0" in text:
        raise InputError("this is not UTF-8 text, as it holds zero bytes; save the file as UTF-8 text or CSV", path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def extension(path: FilePath) -> str:
    """The lower-case extension, such as ".csv", not counting ".gz"."""
    return Path(str(path).lower().removesuffix(".gz")).suffix
