"""Marks as a spreadsheet and as a page."""

from nnengine.export import as_csv
from nnplayground.homework.marking import Marks, Student
from nnplayground.lessons.lesson import Lesson
from nnplayground.pages.assets import templates


def marks_csv(marks: Marks) -> str:
    """A row for each student."""
    return as_csv([_row(student, marks.lesson) for student in marks.students])


def marks_page(marks: Marks) -> str:
    """One file that needs no other, and runs no script."""
    return templates().get_template("marks.html").render(marks=marks)


def _row(student: Student, lesson: Lesson) -> dict[str, str | int]:
    parts = student.parts
    row: dict[str, str | int] = {
        "name": student.homework.name,
        "file": student.file,
        "parts": len(parts),
        "done": sum(part.done for part in parts),
        "predicted rightly": sum(bool(part.predicted) for part in parts),
        "helped": sum(bool(part.given and part.given.helped) for part in parts),
        "notes": " ".join(student.notes),
    }
    for n, (part, step) in enumerate(zip(parts, lesson.steps, strict=True), 1):
        row[f"part {n} done"] = "yes" if part.done else "no"
        row[f"part {n} lacks"] = part.missing
        row[f"part {n} helped"] = "yes" if part.given and part.given.helped else "no"
        if step.prediction:
            row[f"part {n} prediction"] = {True: "right", False: "wrong", None: "none"}[part.predicted]
        if step.block.done:
            row[f"part {n} figures"] = "; ".join(f"{name} {value}" for name, value in part.figures.items())
        if step.write:
            row[f"part {n} answer"] = part.given.answer if part.given else ""
    return row
