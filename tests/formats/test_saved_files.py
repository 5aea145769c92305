"""Models and solutions: what is loaded is whole and right, and a failed save harms nothing."""

import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hillwise as hw
from hillwise.core.files import require_writable_file
from hillwise.formats.solutions import read_solution
from hillwise.learning.model import FACTS
from hillwise.methods.catalogue import TRAINERS

MODEL = hw.load(Path(__file__).parents[1] / "api" / "model-format-1.safetensors")
FIRST = next(iter(MODEL.weights))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "es", "x", 10**400]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["method", "share", "x"]), inner),
    max_leaves=4,
)
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def reloaded(folder, **changes):
    dataclasses.replace(MODEL, **changes).save(folder / "model.safetensors")
    return hw.load(folder / "model.safetensors")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"problem": 5}, "problem must be a name"),
        ({"features": [1]}, "features must be a list of names"),
        ({"training": []}, "training must be facts by name"),
        ({"training": {}}, "does not state the options"),
        ({"training": {"options": {}}, "checkpoint": MODEL.weights}, "does not state the seed"),
        ({"training": MODEL.training | {"seconds": "long"}}, "seconds must be a number"),
        ({"training": MODEL.training | {"plan": [{"method": "tabu"}]}}, "plan must be a list of methods"),
        ({"training": MODEL.training | {"options": {"colour": 1}}}, "unknown option of es 'colour'"),
        ({"training": MODEL.training | {"options": {"candidates": "many"}}}, "candidates must be a whole number"),
        ({"training": MODEL.training | {"options": {"noise": None}}}, "noise must be set"),
        ({"learn": "juggling"}, "learn must be"),
        ({"weights": {}, "initial": {}}, "no weights"),
        ({"weights": MODEL.weights | {FIRST: MODEL.weights[FIRST][None]}}, "axes"),
        ({"weights": MODEL.weights | {FIRST: MODEL.weights[FIRST] * np.nan}}, "NaN"),
    ],
)
def test_wrong_facts_under_a_right_checksum(tmp_path, changes, cause):
    with pytest.raises(hw.InputError, match=f"model.safetensors: .*{cause}"):
        reloaded(tmp_path, **changes)


@pytest.mark.parametrize("method", TRAINERS)
def test_an_option_that_a_file_lacks_has_its_default(tmp_path, method):
    trainer = TRAINERS[method]()
    facts = {"method": method, "learn": trainer.learns[0], "checkpoint": {}}
    options = reloaded(tmp_path, training={"options": {}}, **facts).training["options"]
    assert options and type(trainer)(**options) == trainer
    assert reloaded(tmp_path, training={"options": options}, **facts).training["options"] == options


@reusing_files
@given(st.sampled_from(list(TRAINERS)), st.data(), JSON)
def test_any_fact_of_a_model_is_read_or_refused(tmp_path, method, data, value):
    options = [field.name for field in dataclasses.fields(TRAINERS[method])]
    name = data.draw(st.sampled_from([*FACTS, "options", "seed", "seconds", "plan", *options]))
    training = MODEL.training | {"options": {}} | ({"options": {name: value}} if name in options else {name: value})
    changes = {"method": method, "learn": TRAINERS[method].learns[0], "training": training}
    try:
        model = reloaded(tmp_path, **changes | ({name: value} if name in FACTS else {}))
    except hw.InputError as error:
        assert str(error).startswith(str(tmp_path))
    else:
        assert all(isinstance(getattr(model, name), kind) for name, kind in FACTS.items())


@reusing_files
@given(st.dictionaries(st.sampled_from(["format_version", "problem", "value", "solution"]), JSON), st.integers(0, 200))
def test_any_solution_file_is_read_or_refused(write, changes, length):
    saved = {"format_version": 1, "problem": "mis", "value": 2, "solution": [1, 3]} | changes
    path = write(json.dumps(saved)[:length], "answer.json")
    try:
        found = read_solution(path)
    except hw.InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert json.dumps(found.solution) == json.dumps(saved["solution"])


SAVE = """
import os, resource, signal, sys
from pathlib import Path
from hillwise.core.files import write_whole
{}
write_whole(Path(sys.argv[1]), bytes(100_000))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
@pytest.mark.parametrize("killed", [False, True], ids=["full disk", "kill"])
def test_a_failed_save_leaves_the_old_file_whole(write, killed):
    path = write("old", "result.json")
    kill = "os.fsync = lambda _: signal.raise_signal(signal.SIGKILL)"
    fault = kill if killed else "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    run = subprocess.run([sys.executable, "-B", "-c", SAVE.format(fault), path], capture_output=True, text=True)
    assert (path.read_text(), run.returncode) == ("old", -9 if killed else 1)
    assert killed or (run.stderr.rstrip().endswith("result.json'") and list(path.parent.iterdir()) == [path])


def test_a_folder_is_refused_as_a_file_to_write(tmp_path):
    with pytest.raises(hw.InputError, match="this is a folder"):
        require_writable_file(tmp_path)
