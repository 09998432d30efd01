"""The folders that a project's own tools put on the import path: setuptools, Poetry, Hatch and pytest."""

import ast
import configparser
import posixpath
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from codedossier.ir.rules import Linker


class Root(NamedTuple):
    # The package that the folder holds. Empty for a folder of packages.
    package: str
    folder: str
    # Only files under this import from it. Empty for what is installed.
    scope: str = ""


def declared_roots(linker: Linker) -> tuple[Root, ...]:
    def find() -> Iterator[Root]:
        for path, read in ((path, read) for name, read in READERS.items() for path in linker.paths_named(name)):
            home = posixpath.dirname(path)
            # `status` names a file that is wrong.
            with suppress(ValueError):
                for package, folder, scope in read(linker.text(path) or ""):
                    yield Root(package, posixpath.normpath(posixpath.join(home, folder)), scope and home)

    return linker.remember(("python's declared roots",), lambda: tuple(find()))


def _at(table: object, path: str) -> Any:
    for key in path.split():
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _texts(value: object) -> list[str]:
    listed = value.split() if isinstance(value, str) else value if isinstance(value, list | dict) else []
    return [each for each in listed if isinstance(each, str)]


def _package_folders(mapping: object) -> list[Root]:
    pairs = mapping.items() if isinstance(mapping, dict) else ()
    return [Root(name, folder) for name, folder in pairs if isinstance(name, str) and isinstance(folder, str)]


def _in_pyproject(text: str) -> list[Root]:
    tool = tomllib.loads(text).get("tool")
    poetry = _at(tool, "poetry packages")
    folders = [
        *_texts(_at(tool, "setuptools packages find where")),
        *_texts([_at(each, "from") for each in poetry] if isinstance(poetry, list) else []),
    ]
    for build in (_at(tool, "hatch build"), _at(tool, "hatch build targets wheel")):
        folders += [*_texts(_at(build, "sources")), *map(posixpath.dirname, _texts(_at(build, "packages")))]
    tested = _texts(_at(tool, "pytest ini_options pythonpath") or _at(tool, "pytest pythonpath"))
    roots = [Root("", each) for each in folders] + [Root("", each, ".") for each in tested]
    return _package_folders(_at(tool, "setuptools package-dir")) + roots


def _in_ini(text: str) -> list[Root]:
    config = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        config.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message.partition("\n")[0]) from None

    def option(section: str, name: str) -> str:
        return config.get(section, name, fallback="") or ""

    pairs = (line.partition("=") for line in option("options", "package_dir").split("\n") if "=" in line)
    tested = f"{option('pytest', 'pythonpath')} {option('tool:pytest', 'pythonpath')}".split()
    return [Root(name.strip(), folder.strip()) for name, _, folder in pairs] + [Root("", each, ".") for each in tested]


def _in_setup_script(text: str) -> list[Root]:
    """Only what is written out counts. The script is not run, and need not be for this version of Python."""
    with suppress(SyntaxError, ValueError, TypeError, RecursionError):
        keywords = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.keyword))
        return [
            root
            for each in keywords
            if each.arg == "package_dir"
            for root in _package_folders(ast.literal_eval(each.value))
        ]
    return []


# By the file's name. Each raises ValueError.
READERS: dict[str, Callable[[str], list[Root]]] = {
    "pyproject.toml": _in_pyproject,
    "setup.cfg": _in_ini,
    "pytest.ini": _in_ini,
    "tox.ini": _in_ini,
    "setup.py": _in_setup_script,
}
