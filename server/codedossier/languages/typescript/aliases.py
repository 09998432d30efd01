"""The aliases of Vite, webpack, Babel and Jest. Their configuration is read as data, and never run."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from codedossier.ir.links import Op
from codedossier.ir.rules import Linker
from codedossier.ir.values import Entity, Unit
from codedossier.languages.typescript.manifests import at, folders_above, matching, read_json, strings, table
from codedossier.languages.typescript.reader import EXPORTS, WHOLE_MODULE

_TOOLS = "vite vitest webpack rspack rollup babel jest vue nuxt svelte astro craco next metro".split()  # noqa: SIM905
_STEMS = [f"{tool}.config" for tool in _TOOLS] + [
    f"{folder}webpack.{kind}" for folder in ("", "config/", "build/") for kind in ("common", "base", "base.conf")
]
_SCRIPTS = [stem + ending for stem in (*_STEMS, ".babelrc") for ending in (".js", ".ts", ".mjs", ".cjs", ".mts")]
_DATA = (".babelrc", ".babelrc.json", "babel.config.json", "jest.config.json", "package.json")
_ANY_REST = re.compile(r"\(\.[*+]\??\)")
# Stands for the workspace's root in a path that starts from a file's own folder.
_ROOT = "\0"
_MAX_STEPS = 5000


def through_aliases(linker: Linker, importer: str, specifier: str) -> Iterator[str]:
    for folder in folders_above(importer):
        for patterns in linker.remember(("aliases", folder), partial(_aliases_in, linker, folder)):
            for target in matching(patterns, specifier):
                inside = target.replace("<rootDir>", ".").lstrip("/")
                yield at("", inside[1:].lstrip("/")) if inside.startswith(_ROOT) else at(folder, inside)


def _aliases_in(linker: Linker, folder: str) -> tuple[dict[str, Any], ...]:
    present = [path for name in (*_SCRIPTS, *_DATA) if _exists(linker, path := posixpath.join(folder, name))]
    configs = [_exported(linker, unit) if (unit := linker.unit(path)) else read_json(linker, path) for path in present]
    return tuple(patterns for config in configs for patterns in _aliases(config))


def _exists(linker: Linker, path: str) -> bool:
    return path in linker.paths_named(posixpath.basename(path))


def _aliases(config: object, outer: str = "") -> Iterator[dict[str, Any]]:
    """As patterns with `*`, wherever they stand in it."""
    if isinstance(config, list):
        # Babel lists a plugin's name before its options.
        outer = "module-resolver" if config and str(config[0]).endswith("module-resolver") else outer
        yield from (patterns for item in config for patterns in _aliases(item, outer))
    for key, value in table(config).items():
        if key == "moduleNameMapper" or (key == "alias" and outer == "module-resolver"):
            yield dict(each for pair in table(value).items() for each in _of_expression(*pair))
        if key == "alias":
            rows = map(table, value) if isinstance(value, list) else ()
            named = [*table(value).items(), *((row.get("find"), row.get("replacement")) for row in rows)]
            yield dict(each for name, target in named if isinstance(name, str) for each in _of_prefix(name, target))
        elif (outer, key) in (("resolve", "modules"), ("module-resolver", "root")) or key == "modulePaths":
            yield {"*": [f"{each}/*" for each in strings(value) if "node_modules" not in each]}
        elif key not in ("dependencies", "devDependencies", "scripts"):
            yield from _aliases(value, key)


def _of_prefix(name: str, target: object) -> list[tuple[str, list[str]]]:
    """A `$` at its end leaves out what lies below it."""
    whole = (name.rstrip("$/"), strings(target))
    return [whole] if name.endswith("$") else [whole, (f"{whole[0]}/*", [f"{each}/*" for each in strings(target)])]


def _of_expression(expression: str, target: object) -> list[tuple[str, list[str]]]:
    """Of those such as `^@/(.*)$`. No other is understood, and none is run."""
    pattern = _ANY_REST.sub("*", expression.removeprefix("^").removesuffix("$"))
    if re.search(r"(?<!\\)[][()|?+]", pattern):
        return []
    return [(pattern.replace("\\", ""), [re.sub(r"[$\\]1", "*", each) for each in strings(target)])]


def _exported(linker: Linker, unit: Unit) -> list[object]:
    exports = (each for name in ("default", WHOLE_MODULE) for each in linker.declared_in(unit.entity(EXPORTS), name))
    reading = _Reading(linker, unit)
    return [reading.held_by(each) for each in exports]


class _Reading:
    """What is written out of a value. A function stands for what it returns, and an unknown call for its arguments."""

    def __init__(self, linker: Linker, unit: Unit) -> None:
        self._linker, self._unit = linker, unit
        self._steps = 0

    def held_by(self, entity: Entity) -> object:
        return self._data(self._linker.as_written(entity).value)

    def _data(self, position: int) -> object:
        self._steps += 1
        term = self._unit.links.terms[position]
        if self._steps > _MAX_STEPS:
            return None
        if term.name in ("__dirname", "dirname") and term.op in (Op.NAME, Op.MEMBER):
            return f"{_ROOT}/{posixpath.dirname(self._unit.path)}"
        match term.op:
            case Op.TEXT:
                return term.name
            case Op.CONCAT:
                return "".join(strings([self._data(each) for each in term.parts[1:]]))
            case Op.ENTRIES:
                values = [self._data(each) for each in term.parts[1:]]
                pairs = zip(values[::2], values[1::2], strict=True)
                return {key: value for key, value in pairs if isinstance(key, str)}
            case Op.NAME:
                return _single([self.held_by(each) for each in self._linker.declared_in(self._unit.module, term.name)])
            case Op.DECLARED:
                return self.held_by(self._unit.entity(term.at))
            case Op.CALL:
                return self._call(self._unit.links.terms[term.parts[0]].name, term.parts[1:])
            case Op.LIST:
                return [self._data(each) for each in term.parts[1:]]
            case Op.INSTANCE:
                return _single([self._data(each) for each in term.parts[1:]])
        return _single([self._data(each) for each in term.parts])

    def _call(self, name: str, arguments: tuple[int, ...]) -> object:
        """Texts are joined as `path.resolve` joins them, and a `URL` is relative to the file."""
        values = [self._data(each) for each in arguments]
        texts = [each for each in values if isinstance(each, str)]
        if name == "URL":
            return posixpath.join(_ROOT, posixpath.dirname(self._unit.path), *texts[:1])
        if name == "cwd":
            return "."
        return "/".join(texts) if texts and len(texts) == len(values) else _single(values)


def _single(values: list[object]) -> object:
    known = [each for each in values if each]
    return known[0] if len(known) == 1 else known
