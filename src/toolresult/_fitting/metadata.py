"""Keep from Pillow the metadata that it would warn about or refuse, though the pixels are sound."""

import struct
from collections.abc import Iterator

_PNG_SIGNATURE_BYTES = 8
_PNG_NOTES = (b"tEXt", b"zTXt", b"iTXt", b"iCCP")
_EXIF = b"Exif\0\0"
_APP1, _APP2, _START_OF_SCAN = 0xE1, 0xE2, 0xDA
_ORIENTATION = 0x0112
_LONG = 4


def png_without_notes(raw: bytes) -> bytes:
    """Also without a count of zero frames, which makes the file a still picture."""
    kept = [raw[:_PNG_SIGNATURE_BYTES]]
    for kind, chunk in _png_chunks(raw):
        counts_no_frames = kind == b"acTL" and chunk[8:12] == bytes(4)
        if kind not in _PNG_NOTES and not counts_no_frames:
            kept.append(chunk)
    return b"".join(kept)


def _png_chunks(raw: bytes) -> Iterator[tuple[bytes, bytes]]:
    start = _PNG_SIGNATURE_BYTES
    while start < len(raw):
        length = int.from_bytes(raw[start : start + 4])
        end = start + length + 12  # The length, the kind and the checksum have four bytes each.
        yield raw[start + 4 : start + 8], raw[start:end]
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
        if marker == _APP1 and body.startswith(_EXIF):
            exif = exif or body
        elif marker != _APP2 or not body.startswith(b"MPF\0"):
            kept.append(raw[start:end])
        start = end
    kept.append(raw[start:])
    return b"".join(kept), exif


def only_orientation(exif: bytes) -> bytes:
    """Sound EXIF data that says no more than which side is up."""
    from PIL import Image

    sound = Image.Exif()
    if orientation := _orientation(exif.removeprefix(_EXIF)):
        sound[_ORIENTATION] = orientation
    return sound.tobytes()


def _orientation(tiff: bytes) -> int | None:
    """Pillow's reader warns about faults in any other tag, and many cameras write some."""
    order = "<" if tiff.startswith(b"II") else ">"
    try:
        (directory,) = struct.unpack_from(f"{order}L", tiff, 4)
        (count,) = struct.unpack_from(f"{order}H", tiff, directory)
        for index in range(count):
            entry = directory + 2 + 12 * index
            tag, kind = struct.unpack_from(f"{order}HH", tiff, entry)
            if tag == _ORIENTATION:
                layout = "L" if kind == _LONG else "H"
                value: int = struct.unpack_from(order + layout, tiff, entry + 8)[0]
                return value if value <= 8 else None
    except struct.error:
        pass
    return None
