"""A note's pictures, taken from inside its project and from nowhere else."""

from __future__ import annotations

import base64
import binascii
import io
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from derive.notes.folder import Folder
from derive.render.report.model import Element, Image, element

MAX_MEGABYTES = 20
PDF_PIXELS = 1400  # along the longer side

_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".gif", ".webp")
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")


def picture(node: Element, folder: Folder, places: Sequence[str]) -> Image | Element:
    """The image that an `img` element names, or else a remark that says why it is not shown."""
    source, description = node["src"], node["alt"]
    name = "an image" if source.startswith("data:") else source
    try:
        kind, shown, file = _converted(_content(source, folder, places))
    except ValueError as cause:
        words = f"{description}: " * bool(description) + name
        is_remote = source.startswith(("http://", "https://"))
        return element(
            "missing", element("a", words, href=source) if is_remote else words, f", {cause}"
        )
    address = f"data:image/{kind};base64,{base64.b64encode(shown).decode()}"
    return Image(address, file, name, description, node["width"])


def _content(source: str, folder: Folder, places: Sequence[str]) -> bytes:
    if source.startswith("data:"):
        try:
            return base64.b64decode(source.partition(";base64,")[2])
        except binascii.Error:
            return b""
    if "//" in source[:8]:
        raise ValueError("which is not in the project")
    typed = dict.fromkeys((source, unquote(source.partition("?")[0])))
    names = [name.lstrip("/") for name in typed if "\0" not in name]
    stems = [name.removesuffix(".*").removesuffix(".eps") for name in names]
    path = folder.find([*names, *(stem + suffix for stem in stems for suffix in _SUFFIXES)], places)
    if path is None:
        raise ValueError("which was not found")
    if not folder.holds(path):
        raise ValueError("which is outside the project")
    try:
        if os.path.getsize(path) > MAX_MEGABYTES * 2**20:
            raise ValueError(f"which is larger than {MAX_MEGABYTES} MB")
        return Path(path).read_bytes()
    except OSError:
        raise ValueError("which cannot be read") from None


def _converted(data: bytes) -> tuple[str, bytes, tuple[str, bytes] | None]:
    """The type and content for a browser, and the suffix and content for pdflatex."""
    from PIL import Image as pillow

    if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<svg" in data:
        return "svg+xml", data, None  # in an `img` element it runs no script and loads nothing
    png = io.BytesIO()
    try:
        if data.startswith(b"%PDF"):
            import pypdfium2

            with pypdfium2.PdfDocument(data) as document:
                scale = PDF_PIXELS / max(document[0].get_size())
                document[0].render(scale=scale).to_pil().save(png, "PNG")
            return "png", png.getvalue(), ("pdf", data)
        with (
            warnings.catch_warnings(action="error"),
            pillow.open(io.BytesIO(data), "r", _FORMATS) as image,
        ):
            image.load()
            if image.format in ("PNG", "JPEG"):
                return image.format.lower(), data, (image.format.lower(), data)
            image.convert("RGBA").save(png, "PNG")
    except (OSError, RuntimeError, SyntaxError, ValueError, Warning, pillow.DecompressionBombError):
        raise ValueError("which is in no format that a page can show") from None
    return "png", png.getvalue(), ("png", png.getvalue())
