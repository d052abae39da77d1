"""Bytes to lines, and lines to sentences whose checksums hold."""

import re
from collections.abc import Iterator

# A sentence has at most 82 characters. Tag blocks, stamps, trailers and a few lost line ends fit in the rest.
MAX_LINE_BYTES = 1024

_LINE_ENDS = {b"\n", b"\r", b""}
_SENTENCE = re.compile(rb"[!$]([^!$*,]{3,10},[^*]*)\*([0-9A-Fa-f]{2})")
_USUAL_BODY = (1 << 384) - 1  # 48 bytes hold a position report
_from_bytes = int.from_bytes


class LineSplitter:
    """Cuts a stream at CR or LF, and drops empty lines.

    A line over the limit comes out cut to one byte more than the limit, so that the decoder counts it.
    """

    def __init__(self, max_line_bytes: int = MAX_LINE_BYTES) -> None:
        self._kept_bytes = max_line_bytes + 1
        self._rest = b""

    def feed(self, data: bytes) -> list[bytes]:
        data = self._rest + data
        lines = data.splitlines()
        self._rest = b"" if data[-1:] in _LINE_ENDS else lines.pop()[: self._kept_bytes]
        if len(data) <= self._kept_bytes and all(lines):
            return lines
        return [line[: self._kept_bytes] for line in lines if line]

    def flush(self) -> list[bytes]:
        """The line that had no end: call this where a file, a connection or a datagram ends."""
        return self.feed(b"\n")


def checksum(body: bytes) -> int:
    """The XOR of all bytes. Folding one big integer takes half the time of a loop over them."""
    folded = _from_bytes(body)
    while folded > _USUAL_BODY:
        folded = (folded >> 384) ^ (folded & _USUAL_BODY)
    folded ^= folded >> 192
    folded ^= folded >> 96
    folded ^= folded >> 48
    folded = (folded ^ folded >> 24) & 0xFFFFFF
    return (folded ^ folded >> 8 ^ folded >> 16) & 0xFF


def seal(body: bytes, start: bytes = b"$") -> bytes:
    """The sentence with this body, without a line end."""
    return b"%b%b*%02X" % (start, body, checksum(body))


def sentence_bodies(line: bytes) -> Iterator[bytes | None]:
    """What stands between the start mark and the star of each sentence; None where the checksum fails.

    Bytes lost on a serial line join a sentence, or its stump, to the next one, so a line may hold several.
    """
    start = 0
    while found := _SENTENCE.search(line, start):
        sound = checksum(found[1]) == int(found[2], 16)
        yield found[1] if sound else None
        start = found.end() if sound else found.start() + 1
