"""Open a picture or a PDF strictly, to learn its size and whether it is damaged.

Pillow's switches and Python's warning filters belong to the program, and are shared by all its threads. So what
Pillow would warn about is kept from it, and what it may have been told to overlook is checked here.
"""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from .cache import Cache, fingerprint
from .items import Media
from .mime import PDF

MAX_PIXELS = 89_478_485
"""Pillow's own default guard. Decoded, so many take up to 358 MB."""

_DAMAGED = "it is damaged or cut short"
_TOO_MANY_PIXELS = f"it has more than {MAX_PIXELS:,} pixels, which is too many to decode"

_PNG_SIGNATURE_BYTES = 8
_PNG_NOTES = (b"tEXt", b"zTXt", b"iTXt", b"iCCP")
EXIF = b"Exif\0\0"
_APP1, _APP2, _START_OF_SCAN = 0xE1, 0xE2, 0xDA

# Never all of Pillow's formats: its EPS reader runs a program.
FORMATS = {
    "image/png": "PNG",
    "image/jpeg": "JPEG",
    "image/gif": "GIF",
    "image/webp": "WEBP",
    "image/bmp": "BMP",
    "image/tiff": "TIFF",
    "image/avif": "AVIF",
    "image/x-icon": "ICO",
}

_PDF_END = 2048  # Readers look about this far back for the end marker.


class Undecodable(Exception):
    """Its one argument says why."""


class PictureFacts(NamedTuple):
    size: tuple[int, int] = (0, 0)
    has_frames: bool = False
    fault: str | None = None
    has_bad_checksum: bool = False


PICTURE_FACTS: Cache[PictureFacts] = Cache(20_000)


class Picture:
    """Bytes of one of the FORMATS. They are decoded at most once, and not for their facts if they were seen before."""

    def __init__(self, raw: bytes, mime: str) -> None:
        self.raw = raw
        self.mime = mime
        self._image: Any = None
        self.facts = PICTURE_FACTS.recall(fingerprint(raw), self._decode)

    def first_frame(self) -> Any:
        """As a Pillow image. None if it cannot be decoded."""
        if self._image is None:
            self._decode()
        return self._image

    def page_count(self) -> int:
        """Only a TIFF's frames are pages. Those of other formats are an animation."""
        if self.mime != "image/tiff" or not self.facts.has_frames:
            return 1
        count: int = _read_header(self.raw, "TIFF").n_frames
        return count

    def page(self, index: int) -> Any:
        """As a Pillow image. None if it cannot be decoded."""
        if index == 0:
            return self.first_frame()
        try:
            image = _open(self.raw, FORMATS[self.mime])
            image.seek(index)
            if math.prod(image.size) > MAX_PIXELS:
                return None
            _load(image, self.raw)
        except Exception:  # Pillow's readers raise all kinds on bad bytes.
            return None
        return image

    def _decode(self) -> PictureFacts:
        sound = png_without_bad_chunks(self.raw) if self.mime == "image/png" else self.raw
        try:
            self._image, has_frames = decode(sound, FORMATS[self.mime])
        except Undecodable as why:
            return PictureFacts(fault=str(why))
        return PictureFacts(self._image.size, has_frames, has_bad_checksum=len(sound) < len(self.raw))


def picture_of(media: Media) -> Picture | None:
    if media.payload and media.mime in FORMATS:
        return Picture(media.raw, media.mime)
    return None


def pages_of(media: Media) -> int:
    if media.payload and media.mime == PDF:
        return pdf_facts(media.raw).pages
    return 0


def damage(media: Media) -> str | None:
    if picture := picture_of(media):
        return picture.facts.fault
    if media.payload and media.mime == PDF:
        return pdf_facts(media.raw).fault
    return None


class Decoded(NamedTuple):
    first_frame: Any
    has_frames: bool


def decode(raw: bytes, format_: str) -> Decoded:
    """`format_` is Pillow's name for it. Raises Undecodable."""
    from PIL import Image

    try:
        if format_ == "PNG":
            return _decode_png(raw)
        if format_ == "JPEG":
            return _decode_jpeg(raw)
        return _decode_frames(raw, format_)
    except Undecodable:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise Undecodable("it has more pixels than this program lets Pillow decode") from None
    except Warning:
        raise Undecodable("it is cut short or has odd tags, and this program makes errors of warnings") from None
    except Exception:  # Pillow's readers raise all kinds on bad bytes.
        raise Undecodable(_DAMAGED) from None


def _decode_png(raw: bytes) -> Decoded:
    try:
        decoded = _decode_frames(raw, "PNG")
    except (ValueError, Warning):  # Pillow refuses a note or a colour profile that unpacks to over 1 MB.
        raw = png_without_notes(raw)
        decoded = _decode_frames(raw, "PNG")
    # Pillow stops at the last pixel, and other readers at the last chunk.
    if raw.rfind(b"IEND") < 0:
        raise Undecodable("it is cut short")
    if _overlooks_damage():
        _read_header(raw, "PNG").verify()
    return decoded


def _decode_jpeg(raw: bytes) -> Decoded:
    from PIL import Image

    bare, exif = split_jpeg(raw)
    image = _open(bare, "JPEG")
    if _overlooks_damage():
        # Unlike `load`, this always reports what the decoder says.
        info = image.info
        image = Image.frombytes(image.mode, image.size, bare, "jpeg", image.tile[0].args)
        image.info = info
    else:
        image.load()
    if exif:
        image.info["exif"] = exif
    return Decoded(image, has_frames=False)


def _decode_frames(raw: bytes, format_: str) -> Decoded:
    image = _open(raw, format_)
    if format_ == "ICO" and _overlooks_damage():  # An icon is loaded as it is opened.
        largest = image.ico.entry[0]
        if largest.offset + largest.size > len(raw):
            raise Undecodable(_DAMAGED)
    _load(image, raw)
    if not getattr(image, "is_animated", False):
        return Decoded(image, has_frames=False)
    first_frame = image.copy()
    pixels = math.prod(image.size)
    for frame in range(1, image.n_frames):
        image.seek(frame)
        pixels += math.prod(image.size)
        if pixels > MAX_PIXELS:
            break
        _load(image, raw)
    return Decoded(first_frame, has_frames=True)


def _overlooks_damage() -> bool:
    """Many programs tell Pillow to accept truncated files, which no API does."""
    from PIL import ImageFile

    return ImageFile.LOAD_TRUNCATED_IMAGES


def _read_header(raw: bytes, format_: str) -> Any:
    """Unlike `Image.open`, a format's own reader does not warn about the size."""
    from PIL import Image

    Image.preinit()
    if format_ not in Image.OPEN:
        Image.init()
    reader, _ = Image.OPEN[format_]
    return reader(io.BytesIO(raw), "")


def _open(raw: bytes, format_: str) -> Any:
    from PIL import Image

    image = _read_header(raw, format_)
    pixels = math.prod(image.size)
    if pixels > MAX_PIXELS:
        raise Undecodable(_TOO_MANY_PIXELS)
    # A program may have lowered Pillow's guard, which warns up to twice its value and refuses beyond.
    guard = Image.MAX_IMAGE_PIXELS
    if guard is not None and guard < pixels <= 2 * guard:
        return image
    return Image.open(io.BytesIO(raw), formats=[format_])


def _check_gif_frame(image: Any, raw: bytes) -> None:
    """Unlike `load`, `frombytes` always reports what the decoder says."""
    from PIL import Image

    for codec, (left, top, right, bottom), offset, arguments in image.tile:
        Image.frombytes("P", (right - left, bottom - top), memoryview(raw)[offset:], codec, arguments)


def _load(image: Any, raw: bytes) -> None:
    """Load the present frame. Pillow asks for more bytes only while it lacks pixels, so there must be some."""
    if image.format == "GIF" and _overlooks_damage():
        _check_gif_frame(image, raw)
    read = getattr(image, "load_read", None)

    def read_or_refuse(count: int) -> bytes:
        more: bytes = read(count) if read else image.fp.read(count)
        if not more:
            raise Undecodable(_DAMAGED)
        return more

    image.load_read = read_or_refuse
    try:
        image.load()
    except Warning:
        # A TIFF's EXIF data is read after its pixels, and by then no tile is left to decode.
        if image.tile:
            raise
    finally:
        del image.load_read


def png_without_notes(raw: bytes) -> bytes:
    """Also without a count of zero frames, which makes the file a still picture."""
    kept: list[bytes | memoryview] = [raw[:_PNG_SIGNATURE_BYTES]]
    for kind, chunk in _png_chunks(raw):
        counts_no_frames = kind == b"acTL" and chunk[8:12] == bytes(4)
        if kind not in _PNG_NOTES and not counts_no_frames:
            kept.append(chunk)
    return b"".join(kept)


def png_without_bad_chunks(raw: bytes) -> bytes:
    """Without each optional chunk whose checksum is wrong. Some readers skip those, and others refuse the file."""
    kept: list[bytes | memoryview] = [raw[:_PNG_SIGNATURE_BYTES]]
    is_sound = True
    for kind, chunk in _png_chunks(raw):
        is_optional = kind.isalpha() and kind[:1].islower()
        if is_optional and zlib.crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
            is_sound = False
        else:
            kept.append(chunk)
    return raw if is_sound else b"".join(kept)


def _png_chunks(raw: bytes) -> Iterator[tuple[bytes, memoryview]]:
    start = _PNG_SIGNATURE_BYTES
    kind = b""
    while start < len(raw) and kind != b"IEND":
        length = int.from_bytes(raw[start : start + 4])
        kind = raw[start + 4 : start + 8]
        if not kind.isalpha():  # What follows is no chunk.
            yield kind, memoryview(raw)[start:]
            return
        end = start + length + 12  # The length, the kind and the checksum have four bytes each.
        yield kind, memoryview(raw)[start:end]
        start = end


def split_jpeg(raw: bytes) -> tuple[bytes, bytes]:
    """The file without its EXIF data and its index of previews, and that EXIF data."""
    start = 2
    kept = [raw[:start]]
    exif = b""
    while start + 4 <= len(raw):
        prefix, marker, length = struct.unpack_from(">BBH", raw, start)
        if prefix != 0xFF or marker in (0xFF, _START_OF_SCAN):
            break
        end = start + 2 + length
        body = raw[start + 4 : end]
        if marker == _APP1 and body.startswith(EXIF):
            exif = exif or body
        elif marker != _APP2 or not body.startswith(b"MPF\0"):
            kept.append(raw[start:end])
        start = end
    kept.append(raw[start:])
    return b"".join(kept), exif


class PdfFacts(NamedTuple):
    pages: int = 0
    fault: str | None = None


PDF_FACTS: Cache[PdfFacts] = Cache(20_000)


def pdf_reader(raw: bytes) -> Any:
    import pypdf  # It is slow to import.

    return pypdf.PdfReader(io.BytesIO(raw))


def pdf_facts(raw: bytes) -> PdfFacts:
    return PDF_FACTS.recall(fingerprint(raw), lambda: _read_pdf(raw))


def _read_pdf(raw: bytes) -> PdfFacts:
    encrypted, damaged = PdfFacts(fault="it is encrypted"), PdfFacts(fault="it is damaged or cut short")
    if b"%%EOF" not in raw.rstrip(b"\0\r\n\t ")[-_PDF_END:]:
        return damaged  # pypdf would piece together what is left.
    try:
        reader = pdf_reader(raw)
        if reader.is_encrypted:
            return encrypted
        pages = len(reader.pages)
    except Exception:  # pypdf raises all kinds on bad bytes, and on AES without an optional package.
        return encrypted if b"/Encrypt" in raw else damaged
    return PdfFacts(pages) if pages else PdfFacts(fault="it has no pages")
