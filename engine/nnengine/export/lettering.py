"""Fonts for pictures. Pillow's own has few letters, so others come from the fonts that systems ship with."""

from contextlib import suppress
from functools import cache
from typing import cast

from PIL.ImageFont import FreeTypeFont, load_default, truetype

_LINUX = ("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc", "wqy-microhei.ttc")
_WINDOWS = ("segoeui.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf", "LeelawUI.ttf")
_MACOS = ("Arial Unicode.ttf",)
_NO_LETTER = "\uffff"


def font_for(text: str, size: int) -> FreeTypeFont | None:
    """The first font that has every letter of the text."""
    letters = {letter for letter in text if not letter.isascii()}
    if not letters:
        return _own(size)
    for font in _installed(size):
        box = bytes(font.getmask(_NO_LETTER))
        if all(bytes(font.getmask(letter)) != box for letter in letters):
            return font
    return None


def legible(text: str, otherwise: str) -> str:
    """The text on one line; or `otherwise`, where no font has its letters."""
    text = " ".join(text.split())
    return text if font_for(text, 12) else otherwise


@cache
def _own(size: int) -> FreeTypeFont:
    return cast(FreeTypeFont, load_default(size))


@cache
def _installed(size: int) -> list[FreeTypeFont]:
    fonts = [_own(size)]
    for name in (*_LINUX, *_WINDOWS, *_MACOS):
        with suppress(OSError):
            fonts.append(truetype(name, size))
    return fonts
