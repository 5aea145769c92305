"""Writing a file so that a kill or a full disk leaves the old one whole."""

import os
import tempfile
import uuid
from pathlib import Path

from hillwise.core.errors import InputError


def write_whole(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        path.write_bytes(content)
        return
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        if error.errno:
            error.filename = str(path)  # the draft's name would mean nothing to the user
        raise
    finally:
        draft.unlink(missing_ok=True)


def require_writable_file(path: Path) -> None:
    """Refuse a place that cannot be written, before the work whose result would go there."""
    if path.is_dir():
        raise InputError("this is a folder; give a file to write", path)
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError("cannot write this file", path)
    if path.is_file() or not path.exists():  # its replacement is made beside it
        require_writable_folder((path.resolve() if path.is_symlink() else path).parent)


def require_writable_folder(path: Path) -> None:
    """Make the folder if need be."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write to this folder: {reason}", path) from None
