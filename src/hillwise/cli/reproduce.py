"""`hillwise reproduce`."""

from pathlib import Path

from hillwise.cli.flags import ReproduceFlags
from hillwise.cli.output import ANSWER, show
from hillwise.core.files import require_writable_file, write_whole
from hillwise.experiments.reproduce import reproduce


def reproduce_paper(paper: str, files: tuple[Path, ...], flags: ReproduceFlags) -> int:
    sections = reproduce(paper, files, quick=flags.quick, seconds=flags.seconds, seed=flags.seed, workers=flags.workers)
    done, report = list[str](), flags.out and flags.out / f"{paper.lower()}.md"
    if report:
        require_writable_file(report)
    for section in sections:
        show(section.to_dict(), str(section))
        done.append(str(section))
        if report:
            write_whole(report, "\n".join(done).encode(errors="replace"))
    return ANSWER
