"""The model file: safetensors, with the JSON as one more array. Loading it executes no code."""

import hashlib
import json
import struct
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from pydantic import BaseModel
lazy import numpy as np
lazy from safetensors import SafetensorError
lazy from safetensors.numpy import load, save

from ... import __version__
from ..errors import InputError
from ..generation.settings import GeneratorSettings
from ..parsing.parse import ParserSpec
from ..readers.items import Column
from .base import Model, State
from .kinds import KINDS
lazy from ..generation.format1 import upgraded

FORMAT = 2

_JSON = "potka.json"


class Card(BaseModel, frozen=True):
    """The metadata of a model file."""

    kind: str
    language: str
    settings: dict[str, Any]
    parser: ParserSpec | None = None
    columns: tuple[Column, ...] = ()
    items: list[UUID]
    """The ids of its training items, so that it is never tested on them."""
    potka: str = __version__


def write(card: Card, model: Model) -> bytes:
    """The content of a model's file."""
    state = model.state()
    return pack(State({"card": card.model_dump(mode="json"), "model": state.values}, state.arrays))


def read(content: bytes) -> tuple[Card, Any]:
    """The metadata and the model in a file of this format or an earlier one."""
    version, state = _unpack(content)
    card = Card.model_validate(state.values["card"])
    kind = KINDS[card.kind]
    learned = State(state.values["model"], state.arrays)
    settings = kind.settings.model_validate(card.settings)
    if version == 1 and isinstance(settings, GeneratorSettings):
        settings = settings.but(language=card.language)
        learned = upgraded(learned, settings)
    return card, kind.model.from_state(learned, settings)


def pack(state: State) -> bytes:
    """A state as safetensors, with the format's version and a checksum."""
    values = np.frombuffer(json.dumps(state.values, allow_nan=False).encode(), np.uint8)
    # safetensors ignores strides, so each array must be contiguous.
    arrays = {name: np.array(array, order="C") for name, array in state.arrays.items()}
    arrays[_JSON] = values
    # One key, since safetensors writes several in no fixed order.
    return save(arrays, metadata={"potka": f"{FORMAT} {_checksum(arrays)}"})


def unpack(content: bytes) -> State:
    """The state in what `pack` made. Raises InputError if it is damaged or too new."""
    return _unpack(content)[1]


def _unpack(content: bytes) -> tuple[int, State]:
    """The format's version and the state."""
    damaged = InputError("This is not a Potka model, or the file is damaged. Export it again.")
    try:
        (length,) = struct.unpack_from("<Q", content)
        version, checksum = json.loads(content[8 : 8 + length])["__metadata__"]["potka"].split()
        if int(version) > FORMAT:
            raise InputError(
                f"The model has file format {version}, and Potka {__version__} reads up to "
                f"{FORMAT}. Upgrade Potka."
            )
        arrays = load(content)
    except struct.error, ValueError, KeyError, TypeError, SafetensorError:
        raise damaged from None
    if checksum != _checksum(arrays):
        raise damaged
    return int(version), State(json.loads(arrays.pop(_JSON).tobytes()), arrays)


def _checksum(arrays: Mapping[str, Any]) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
