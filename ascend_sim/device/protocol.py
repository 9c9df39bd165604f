"""Messages between the device and its clients. The worker runs learners' code, so nothing is ever unpickled."""

import socket
import struct
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

HEADER = struct.Struct("<IIqq")  # As in native/host/connection.cpp.


class Message(NamedTuple):
    text: bytes = b""  # JSON, except that a native client is answered in plain words.
    payload: bytes = b""
    status: int = 0
    value: int = 0


def send(channel: socket.socket, message: Message) -> None:
    header = HEADER.pack(len(message.text), len(message.payload), message.status, message.value)
    channel.sendall(header + message.text + message.payload)


def receive(channel: socket.socket) -> Message:
    """Raises EOFError if the other side has gone."""
    text_bytes, payload_bytes, status, value = HEADER.unpack(_exactly(channel, HEADER.size))
    return Message(_exactly(channel, text_bytes), _exactly(channel, payload_bytes), status, value)


def laid_out(parameters: Iterable[Mapping[str, Any]], given: bytes) -> bytes:
    """A launch by handle sends its arguments back to back. This puts each at its parameter's offset."""
    arguments = b""
    for parameter in parameters:
        arguments = arguments.ljust(parameter["offset"], b"\0") + given[: parameter["size"]]
        given = given[parameter["size"] :]
    return arguments


def _exactly(channel: socket.socket, size: int) -> bytes:
    pieces = []
    while size:
        pieces.append(channel.recv(min(size, 1 << 20)))
        if not pieces[-1]:
            raise EOFError
        size -= len(pieces[-1])
    return b"".join(pieces)
