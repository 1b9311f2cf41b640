"""Unpacks the records of Frame.moved and Frame.placed, as play.proto lays them out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

STEPS_PER_M = 1024
TURN_BITS = (0, 16, 29)

Quaternion = tuple[float, float, float, float]


@dataclass(frozen=True)
class Record:
    entity: int
    steps: tuple[int, int, int]
    """In 1/1024 m: a displacement in `moved`, and a position in `placed`."""
    orientation: Quaternion | None
    """As x, y, z and w, if it turned."""
    stopped: bool


def records(packed: bytes) -> Iterator[Record]:
    at = entity = 0
    while at < len(packed):
        gap, at = _varint(packed, at)
        entity += gap
        head = packed[at]
        width, turn = head & 31, head >> 5 & 3
        end = at + math.ceil((8 + 3 * width + TURN_BITS[turn]) / 8)
        bits = int.from_bytes(packed[at + 1 : end], "little")
        at = end
        x, y, z = (_unzigzag(bits >> axis * width & (1 << width) - 1) for axis in range(3))
        yield Record(entity, (x, y, z), _orientation(turn, bits >> 3 * width), bool(head >> 7))


def _orientation(turn: int, bits: int) -> Quaternion | None:
    if turn == 0:
        return None
    if turn == 1:
        half = math.pi * bits / 65536
        return (0.0, math.sin(half), 0.0, math.cos(half))
    parts = [((bits >> 2 + 9 * at & 511) - 255) / 255 / math.sqrt(2) for at in range(3)]
    parts.insert(bits & 3, math.sqrt(max(0.0, 1 - sum(part * part for part in parts))))
    x, y, z, w = parts
    return (x, y, z, w)


def _varint(packed: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte, at = packed[at], at + 1
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return value, at


def _unzigzag(number: int) -> int:
    return (number >> 1) ^ -(number & 1)
