"""Logs in to a Demesne world, walks east, and prints what appears.

The password is taken from DEMESNE_PASSWORD. Without one, it plays as a guest.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

import grpc
from demesne.v1 import entity_pb2, geometry_pb2, play_pb2, play_pb2_grpc

import motion

PROTOCOL_VERSION = 1


@dataclass
class Thing:
    label: str
    pos: tuple[float, ...] | None
    """None where it has no place, as in an inventory."""

    def __str__(self) -> str:
        if self.pos is None:
            return self.label
        return f"{self.label} at " + ",".join(f"{metres:.3f}" for metres in self.pos)


class View:
    """What the character sees: only names and places."""

    def __init__(self) -> None:
        self.things: dict[int, Thing] = {}

    def apply(self, frame: play_pb2.Frame) -> None:
        for gone in frame.disappeared:
            print("disappeared:", self.things.pop(gone))
        for entity in frame.appeared:
            print("appeared:", self.add(entity))
        for entity in frame.refreshed:
            self.add(entity)
        for update in frame.updated:
            if update.HasField("location"):
                self.things[update.id].pos = place_of(update.location)
        for record in motion.records(frame.moved):
            self.move(record, self.things[record.entity].pos or (0, 0, 0))
        for record in motion.records(frame.placed):
            self.move(record, (0, 0, 0))

    def add(self, entity: entity_pb2.Entity) -> Thing:
        label = f"{entity.type} {entity.id}"
        if "name" in entity.props:
            # Quoted, since other players choose their names.
            label += f" {entity.props['name'].string!r}"
        self.things[entity.id] = Thing(label, place_of(entity))
        return self.things[entity.id]

    def move(self, record: motion.Record, start: tuple[float, ...]) -> None:
        # round() takes ties to even, as the protocol does.
        self.things[record.entity].pos = tuple(
            (round(metres * motion.STEPS_PER_M) + steps) / motion.STEPS_PER_M
            for metres, steps in zip(start, record.steps, strict=True)
        )


def place_of(message: entity_pb2.Entity | play_pb2.Location) -> tuple[float, ...] | None:
    return (message.pos.x, message.pos.y, message.pos.z) if message.HasField("pos") else None


def steer(number: int, east: float) -> play_pb2.Intent:
    return play_pb2.Intent(steer=play_pb2.Steer(number=number, propel=geometry_pb2.Vec3(x=east)))


def walk(channel: grpc.Channel, name: str, password: str, seconds: float) -> None:
    server = play_pb2_grpc.PlayServiceStub(channel)
    login = play_pb2.LoginRequest(protocol_version=PROTOCOL_VERSION, name=name, password=password)
    token = (("authorization", f"Bearer {server.Login(login).token}"),)
    server.TakeCharacter(play_pb2.TakeCharacterRequest(), metadata=token)

    intents: SimpleQueue[play_pb2.Intent | None] = SimpleQueue()
    frames: Iterator[play_pb2.Frame] = server.Play(iter(intents.get, None), metadata=token)
    view, first = View(), next(frames)
    view.apply(first)
    last_tick = first.tick + seconds * first.welcome.tick_rate

    # The wish holds until the next. A world at rest sends no frames, so pings keep them coming.
    intents.put(steer(1, east=1))
    for frame in frames:
        view.apply(frame)
        if frame.tick >= last_tick:
            break
        intents.put(play_pb2.Intent(ping=1))

    # Ending our half of the stream has the character leave in good order.
    intents.put(steer(2, east=0))
    intents.put(None)
    for frame in frames:
        view.apply(frame)
    print("left:", view.things[first.welcome.character])


def connect(url: str, ca_file: Path | None) -> grpc.Channel:
    scheme, _, address = url.rstrip("/").rpartition("://")
    if scheme == "https":
        roots = ca_file.read_bytes() if ca_file else None
        return grpc.secure_channel(address, grpc.ssl_channel_credentials(roots))
    if ca_file:
        sys.exit("error: --ca-file needs an https:// address")
    return grpc.insecure_channel(address)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", nargs="?", default="http://127.0.0.1:6767")
    parser.add_argument("--name", default="Monty", help="the account")
    parser.add_argument("--seconds", type=float, default=5, help="how long to walk")
    parser.add_argument("--ca-file", type=Path, help="the PEM authority to trust for https")
    args = parser.parse_args()
    try:
        with connect(args.url, args.ca_file) as channel:
            walk(channel, args.name, os.environ.get("DEMESNE_PASSWORD", ""), args.seconds)
    except grpc.RpcError as error:
        sys.exit(f"error: {error.details()!r} ({error.code().name})")
    except OSError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
