"""`nnplayground mark`: checking a folder of homework."""

from pathlib import Path
from typing import Annotated

import typer

from nnplayground.cli import printable


def mark(
    folder: Annotated[
        Path,
        typer.Argument(exists=True, file_okay=False, metavar="DIR", help="The files that were handed in."),
    ],
    csv: Annotated[
        Path, typer.Option(dir_okay=False, help="Write a row for each student here, and a page beside it.")
    ] = Path("marks.csv"),
    lessons: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="The folder of your own lessons.")
    ] = None,
    lesson: Annotated[
        str | None, typer.Option(metavar="ID", help="Left out, the lesson that most of the files are for.")
    ] = None,
) -> None:
    """Check each student's runs against your copy of the lesson."""
    # The engine is slow to import, and --help does not need it.
    from nnengine.errors import Refused
    from nnplayground.homework import marking
    from nnplayground.homework.report import marks_csv, marks_page
    from nnplayground.lessons import load_lessons

    page = csv.with_name(f"{csv.name.removesuffix('.csv')}.html")
    written = {csv.resolve(), page.resolve()}
    files = {
        printable(path.relative_to(folder).as_posix()): path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not path.name.startswith(".") and path.resolve() not in written
    }
    try:
        marks = marking.mark(files, load_lessons(lessons), lesson)
        # Excel needs the mark to read UTF-8.
        csv.write_text(marks_csv(marks), encoding="utf-8-sig", newline="")
        page.write_text(marks_page(marks), encoding="utf-8")
    except (Refused, OSError) as mistake:
        raise SystemExit(str(mistake)) from None
    for file, reason in marks.unmarked.items():
        print(printable(f"{file} was not marked. {reason}"))
    for student in marks.students:
        if student.notes:
            print(f"{student.file}: {' '.join(student.notes)}")
    print(
        f'Marked {len(marks.students)} of {len(files)} files for "{marks.lesson.front.title}": see {csv} and {page}.'
    )
