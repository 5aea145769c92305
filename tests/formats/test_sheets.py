"""Named columns for a user's own `read`."""

import pytest

import hillwise as hw


@pytest.mark.parametrize("unit", ["", " (min)", " [min]", "_min", " in min", ", h"])
def test_a_unit_may_follow_a_name_of_two_words(unit, tmp_path):
    (path := tmp_path / "jobs.csv").write_text(f"Job;Processing Time{unit}\na;3\nb;4\n")
    assert hw.read_sheet(path, "job", "processing time").numbers("processing time").tolist() == [3, 4]


@pytest.mark.parametrize("other", ["Setup family", "Setup ID"])
def test_a_longer_name_is_another_column(other, tmp_path):
    (path := tmp_path / "jobs.csv").write_text(f"Job,{other}\na,3\n")
    with pytest.raises(hw.InputError, match=f"jobs.csv:1: .*one column 'setup'; it has 'Job', '{other}'"):
        hw.read_sheet(path, "job", "setup")


def test_slips_in_the_call_are_input_errors(tmp_path):
    (path := tmp_path / "jobs.csv").write_text("job,due\na,3\n")
    with pytest.raises(hw.InputError, match="did you mean 'due'"):
        hw.read_sheet(path, "job", "due").numbers("Due")
    with pytest.raises(hw.InputError, match="an argument of its own"):
        hw.read_sheet(path, ["job", "due"])
