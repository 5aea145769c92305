"""Write a family's instances as files."""

from os import PathLike
from pathlib import Path
from typing import Any

from hillwise.api.families import FAMILY
from hillwise.api.instances import each_instance, file_stem, instance_name, problem_class
from hillwise.core.errors import InputError
from hillwise.core.files import require_writable_file, require_writable_folder, write_whole
from hillwise.core.protocol import offers, require


def generate(problem: str | type, family: str, out: str | PathLike[str], **options: Any) -> list[Path]:
    """Write each instance of a family such as `ba:n=100,m=4,count=10` into the folder `out`, and return the files.

    For a problem with `write_table`, an `out` that ends in .csv is one file for all of them.
    """
    kind, paths = problem_class(problem), []
    if not FAMILY.fullmatch(family):
        raise InputError(f"expected a family such as {getattr(kind, 'families', ['random'])[0]}:n=50, got {family!r}")
    if Path(out).suffix.lower() == ".csv" and offers(kind, "write_table") and not Path(out).is_dir():
        require_writable_file(Path(out))
        text = kind.write_table(list(each_instance(kind, family, **options)))  # type: ignore[attr-defined]
        write_whole(Path(out), text.encode())
        return [Path(out)]
    require(kind, "a family can be given to `solve` as it is, but `generate` writes files", "write")
    for instance in each_instance(kind, family, **options):
        require_writable_folder(Path(out))
        extension, text = instance.write()
        paths.append(Path(out) / f"{file_stem(instance_name(instance) or family)}{extension}")
        write_whole(paths[-1], text.encode())
    return paths
