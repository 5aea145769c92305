"""Commands in processes of their own, from an empty compile cache."""

import json
import os
import subprocess
import sys

HELPER = "RATE = 2\n\ndef worth(bit):\n    return RATE * bit\n"
PROBLEM = """
import hillwise as hw
from neighbour import worth

class Mine:
    sense = "max"

    def space(self):
        return hw.Binary(2)

    def objective(self, x):
        return worth(x[0]) - x[1]

    @classmethod
    def generate(cls, rng):
        return cls()
"""
SOLVE = "solve mine.py:Mine any: --method exact --workers 1 --json"


def test_two_first_runs_at_once_share_a_cache_that_an_edit_does_not_fool(tmp_path):
    def runs(count):
        environment = os.environ | {"HILLWISE_CACHE": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": ""}
        options = {"cwd": tmp_path, "env": environment, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started = [
            subprocess.Popen([sys.executable, "-m", "hillwise", *SOLVE.split()], **options) for _ in range(count)
        ]
        ended = [process.communicate() for process in started]
        return [(json.loads(out)["value"], json.loads(out)["compiled"], b"compiling" in err) for out, err in ended]

    (tmp_path / "mine.py").write_text(PROBLEM)
    (helper := tmp_path / "neighbour.py").write_text(HELPER)
    assert [found[:2] for found in runs(2)] == [(2, True)] * 2
    assert {file.suffix for file in (tmp_path / "cache").iterdir()} == {".kernel"}
    assert runs(1) == [(2, True, False)]
    written = helper.stat()
    helper.write_text(HELPER.replace("2", "5"))
    os.utime(helper, ns=(written.st_atime_ns, written.st_mtime_ns))  # as within one second, which fools Python itself
    assert runs(1) == [(5, True, True)]
