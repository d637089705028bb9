"""`scriptframe frames`."""

import difflib
from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Any

from typer import Argument

from ..display.table import aligned
from ..errors import InputError
from ..loading import DEFAULT, load, tagger_of
from . import options as o

UNITS_SHOWN = 15

Frames = dict[str, dict[str, Any]]


def frames(
    name: Annotated[str | None, Argument(help="A scene, frame or role, in any case.")] = None,
    model: o.Model = DEFAULT,
) -> None:
    """List a pipeline's scenes, frames and roles. With a name, also role types and words."""
    known = tagger_of(load(model)).ontology.frames
    for line in _details(known, name) if name else _overview(known):
        print(line)


def _overview(known: Frames) -> Iterator[str]:
    by_scene = sorted(known, key=lambda frame: known[frame]["scene"])
    for scene, names in groupby(by_scene, lambda frame: known[frame]["scene"]):
        yield from aligned([[f"Scene {scene or '(none)'}"]])
        yield from aligned(["", frame, ", ".join(known[frame]["roles"])] for frame in names)


def _details(known: Frames, name: str) -> Iterator[str]:
    labels = {frame: [frame, entry["scene"], *entry["roles"]] for frame, entry in known.items()}
    wanted = name.casefold().replace(" ", "_")
    # A frame's name comes before a scene's or a role's, unless only that one is spelt so.
    exact = [frame for frame in known if frame == name]
    alike = [frame for frame, own in labels.items() if wanted in map(str.casefold, own)]
    spelt = [frame for frame in alike if name in labels[frame]]
    named = [frame for frame in known if frame.casefold() == wanted]
    if not alike:
        every = {label.casefold(): label for own in labels.values() for label in own}
        near = ", ".join(every[label] for label in difflib.get_close_matches(wanted, every))
        raise InputError(
            f"no scene, frame or role {name!r}" + (f"; near it: {near}" if near else "")
        )
    for frame in exact or spelt or named or alike:
        entry = known[frame]
        units = sorted(entry["units"], key=lambda unit: unit.count(" "))
        plain = [unit for unit in units if unit.isascii()] or units
        shown = (
            plain[: 4 * UNITS_SHOWN : 4] if len(plain) > 4 * UNITS_SHOWN else plain[:UNITS_SHOWN]
        )
        yield from aligned([[f"{frame} (scene {entry['scene'] or 'none'})"]])
        yield from aligned(["", *role] for role in entry["roles"].items())
        yield from aligned([["", f"Words ({len(shown)} of {len(units)}): {', '.join(shown)}"]])


COMMANDS = (frames,)
