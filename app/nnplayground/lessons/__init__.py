"""Lessons: Markdown files whose set-ups, checks and claims are data."""

from functools import cache
from pathlib import Path

from nnengine.errors import Refused
from nnplayground.lessons.reader import Lesson, read_lesson

_COURSES = Path(__file__).parent / "courses"


@cache
def load_lessons(folder: Path | None = None) -> dict[str, Lesson]:
    """By id, in order: a teacher's own, and then the built-in ones. A mistake names the file and the field."""
    if folder is None:
        return _read_all(_COURSES, {})
    if not any(folder.glob("*.md")):
        raise Refused(f"{folder} holds no lessons; each is a file whose name ends in .md.")
    return _read_all(folder, load_lessons(None)) | load_lessons(None)


def _read_all(folder: Path, taken: dict[str, Lesson]) -> dict[str, Lesson]:
    lessons: dict[str, Lesson] = {}
    for path in sorted(folder.glob("*.md")):
        lesson = read_lesson(path)
        if lesson.id in lessons or lesson.id in taken:
            raise Refused(f"{path}: another lesson has the id {lesson.id}; rename the file.")
        lessons[lesson.id] = lesson
    return lessons
