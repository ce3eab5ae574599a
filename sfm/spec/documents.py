"""YAML documents: read within limits, and changed by dotted keys."""

import copy
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.parser import Parser
from ruamel.yaml.reader import ReaderError

from sfm.errors import InputError

MAX_BYTES = 2_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000


def read_document(path: Path) -> dict[str, Any]:
    """The mapping in a YAML 1.2 file, where 1e5 is a number and a duplicate key is an error."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    document = _parse(content, str(path))
    if not isinstance(document, dict | None):
        raise InputError(f"{path}: should hold lines of the form 'key: value'")
    return document or {}


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """KEY=VALUE texts as a mapping, each value read as YAML."""
    parsed: dict[str, Any] = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not key or not equals:
            raise InputError(f"--set {setting}: should have the form KEY=VALUE")
        if key.lower() in map(str.lower, parsed):
            raise InputError(f"--set {setting}: duplicate key {key}")
        parsed[key] = _parse(value, f"--set {key}")
    return parsed


def with_overrides(document: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with each dotted key set. An item of a list is picked by its position or its name."""
    changed = dict(document)
    for dotted, value in overrides.items():
        *parents, last = dotted.split(".")
        node: Any = changed
        for part in parents:
            key = _key_in(node, part, dotted)
            child = node.get(key) if isinstance(node, dict) else node[key]
            # A copy, so that a YAML alias of this section keeps its own values.
            node[key] = copy.copy(child) if isinstance(child, dict | list) else {}
            node = node[key]
        node[_key_in(node, last, dotted)] = value
    return changed


def _key_in(node: dict[Any, Any] | list[Any], part: str, dotted: str) -> Any:
    if isinstance(node, dict):
        alike = (key for key in node if str(key).lower() == part.lower())
        return part if part in node else next(alike, part)
    for position, item in enumerate(node):
        if part == str(position) or (isinstance(item, dict) and part == item.get("name")):
            return position
    raise InputError(f"{dotted}: the list has no item {part!r}")


def _parse(content: bytes | str, source: str) -> Any:
    try:
        yaml = YAML(typ="safe", pure=True)
        yaml.Parser = _BoundedParser
        return yaml.load(content)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except ReaderError as error:
        raise InputError(f"{source}: not UTF-8 text ({str(error).splitlines()[0]})") from None
    except MarkedYAMLError as error:
        # A missing colon shows only on a later line than the key that lacks it.
        mark = error.context_mark if error.context == "while scanning a simple key" else error.problem_mark
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(f"{source}, line {mark.line + 1}: {problem}") from None
    except (
        ValueError,
        TypeError,
        LookupError,
        AssertionError,
    ) as error:  # an impossible date, tag or version
        raise InputError(f"{source}: cannot be read as YAML ({error})") from None


class _BoundedParser(Parser):
    """Counts depth and values before anything is built; an alias counts as all that it repeats."""

    def __init__(self, loader: YAML) -> None:
        super().__init__(loader)
        self._values = 0
        self._anchored: dict[str, tuple[int, int]] = {}  # values and levels
        self._open_nodes: list[tuple[str, int]] = []  # anchor, and values before it
        self._deepest = [0]  # the level reached in the document, and within each open node

    def get_event(self) -> Any:
        event = super().get_event()
        anchored, open_nodes, deepest = self._anchored, self._open_nodes, self._deepest
        if isinstance(event, events.CollectionStartEvent):
            open_nodes.append((event.anchor, self._values))
            deepest.append(len(open_nodes))
            self._values += 1
            anchored[event.anchor] = MAX_VALUES, 0  # until it closes, an alias would repeat it without end
        elif isinstance(event, events.CollectionEndEvent):
            (anchor, before), level = open_nodes.pop(), deepest.pop()
            anchored[anchor] = self._values - before, level - len(open_nodes)
            deepest[-1] = max(deepest[-1], level)
        elif isinstance(event, events.AliasEvent):
            repeated, levels = anchored.get(event.anchor, (1, 0))
            self._values += repeated
            deepest[-1] = max(deepest[-1], len(open_nodes) + levels)
        elif isinstance(event, events.ScalarEvent):
            self._values += 1
        if deepest[-1] > MAX_DEPTH:
            raise InputError(f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self._values > MAX_VALUES:
            raise InputError(f"holds more than the limit of {MAX_VALUES:,} values")
        return event
