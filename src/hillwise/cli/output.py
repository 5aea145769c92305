"""Results go to stdout, and all else to stderr. Errors become messages and exit codes."""

import contextlib
import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from hillwise.core.errors import VerificationError, log, users_fault

ANSWER, FAILED, BAD_INPUT, NO_SOLUTION, INTERRUPTED = 0, 1, 2, 3, 130

_results: list[tuple[TextIO, bool]] = []  # of the command under way: where they go, and whether as JSON


def printable(text: str) -> str:
    """Text from a user's file, with nothing left in it that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


def show(data: Any, text: str | Callable[[], str]) -> None:
    """Print a result: its data under --json, and else its text, which may be a function if it takes time to make."""
    stream, as_json = _results[-1]
    line = json.dumps(data, default=str) if as_json else text() if callable(text) else text
    encoding = stream.encoding or "utf-8"
    print(printable(line).encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


class _Notes(logging.Handler):
    last = ""

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) != self.last:
            say(f"note: {message}")
        self.last = message


def worst(codes: list[int]) -> int:
    """The exit code of a run over several instances."""
    return min(codes, key=[INTERRUPTED, BAD_INPUT, FAILED, NO_SOLUTION, ANSWER].index, default=ANSWER)


def reported(work: Callable[[], int], subject: str = "") -> int:
    """The exit code of some work, with a message in place of an error that is not our fault."""
    try:
        return work()
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        raise
    except Exception as error:
        if (message := str(error) if isinstance(error, OSError) else users_fault(error)) is None:
            raise
        say(f"error: {'' if subject in message else f'{subject}: '}{message}")
        return FAILED if isinstance(error, VerificationError) else BAD_INPUT


def guarded(command: Callable[[], int], as_json: bool) -> int:
    """Run a command. What a user's class prints goes to stderr, so that stdout holds results alone."""
    handler, level = _Notes(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with _reserved_stdout(as_json), contextlib.redirect_stdout(sys.stderr):
            return reported(command)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ANSWER
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextlib.contextmanager
def _reserved_stdout(as_json: bool) -> Iterator[None]:
    """For `show`. Under --json, what a program started by an objective prints goes to stderr too."""
    with contextlib.ExitStack() as ending:
        stream = sys.stdout
        if as_json and stream is sys.__stdout__:
            stream = ending.enter_context(os.fdopen(os.dup(1), "w", encoding="utf-8"))
            ending.callback(os.dup2, stream.fileno(), 1)
            os.dup2(2, 1)
        _results.append((stream, as_json))
        ending.callback(_results.pop)
        yield
