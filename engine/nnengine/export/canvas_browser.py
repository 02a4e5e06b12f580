"""A canvas drawn by the browser, under Pyodide. The site's loader supplies the JavaScript module `gifenc`."""

import struct
import zlib
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, Self

import numpy as np

from nnengine.backends import Matrix

js, ffi = import_module("js"), import_module("pyodide.ffi")


class Canvas:
    def __init__(self, size: tuple[int, int], background: str = "#0000") -> None:
        self.size = size
        self._pen = js.OffscreenCanvas.new(*size).getContext("2d", willReadFrequently=True)
        self._pen.fillStyle, self._pen.lineJoin, self._pen.textBaseline = background, "round", "middle"
        self._pen.fillRect(0, 0, *size)

    def stretch(self, pixels: Matrix) -> None:
        rows, columns, _ = pixels.shape
        opaque = np.dstack([pixels, np.full((rows, columns), 255, np.uint8)]).tobytes()
        small = Canvas((columns, rows))._pen
        small.putImageData(js.ImageData.new(js.Uint8ClampedArray.new(ffi.to_js(opaque)), columns), 0, 0)
        self._pen.drawImage(small.canvas, 0, 0, *self.size)

    def paste(self, other: Self, x: int = 0, y: int = 0) -> None:
        self._pen.drawImage(other._pen.canvas, x, y)

    def polygon(self, corners: Matrix, fill: str, edge: str | None = None) -> None:
        self._pen.fillStyle = fill
        self._pen.fill(_path(corners))
        if edge:
            self.line(np.vstack([corners, corners[0]]), edge, 1)

    def line(self, points: Matrix, colour: str, width: int) -> None:
        self._pen.strokeStyle, self._pen.lineWidth = colour, width
        self._pen.stroke(_path(points))

    def write(self, text: str, x: int, y: int, size: int, align: str, colour: str) -> float:
        self._pen.font, self._pen.textAlign, self._pen.fillStyle = f"{size}px sans-serif", align, colour
        self._pen.fillText(text, x, y)
        return float(self._pen.measureText(text).width)

    @staticmethod
    def can_write(text: str) -> bool:
        """The picture has the same fonts as the page on which its user read the text."""
        return True

    def png(self) -> bytes:
        """Written here, because the browser's own encoder answers later, and an export cannot wait."""
        width, height = self.size
        rows = np.zeros((height, 1 + 4 * width), np.uint8)  # each begins with 0, for no filter
        rows[:, 1:] = np.frombuffer(self._pixels().to_bytes(), np.uint8).reshape(height, -1)
        # 8 bits each of red, green, blue and alpha.
        header = struct.pack(">II5B", width, height, 8, 6, 0, 0, 0)
        chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.data, 3), b"IEND")
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
            for chunk in chunks
        )

    @classmethod
    def gif(cls, frames: Iterable[Self], shrink: int, milliseconds: Sequence[int]) -> bytes:
        gifenc = import_module("gifenc")
        encoder = gifenc.GIFEncoder()
        for frame, delay in zip(frames, milliseconds, strict=True):
            small = cls((frame.size[0] // shrink, frame.size[1] // shrink))
            small._pen.drawImage(frame._pen.canvas, 0, 0, *small.size)
            palette = gifenc.quantize(pixels := small._pixels(), 256)
            encoder.writeFrame(
                gifenc.applyPalette(pixels, palette), *small.size, palette=palette, delay=delay
            )
        encoder.finish()
        return bytes(encoder.bytes().to_bytes())

    def _pixels(self) -> Any:
        return self._pen.getImageData(0, 0, *self.size).data


def _path(points: Matrix) -> Any:
    return js.Path2D.new("M" + " ".join(f"{number:.2f}" for number in points.ravel().tolist()))
