"""A folder per language, each listing its `LANGUAGES`. Nothing outside this package names one."""

import pkgutil
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

from msgspec import Struct, json

from codedossier.file_types import in_force
from codedossier.languages.language import Language

_SCRIPT_TEMPLATES = (".in", ".j2", ".jinja", ".tmpl", ".tpl", ".template", ".md", ".txt")


class Directory(Struct):
    """The folder for each ending, language and interpreter, so that a process imports only those that it meets."""

    files: Mapping[str, str]
    names: Mapping[str, str]
    interpreters: Mapping[str, str]


def _folders() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg and module.name != "shared"]


@cache
def _languages_in(folder: str | None) -> tuple[Language, ...]:
    return import_module(f"{__name__}.{folder}").LANGUAGES if folder else ()


@cache
def all_languages() -> tuple[Language, ...]:
    return tuple(language for folder in _folders() for language in _languages_in(folder))


def make_directory() -> Directory:
    """`scripts/generate.py` writes it down."""
    known = [(folder, language) for folder in _folders() for language in _languages_in(folder)]
    return Directory(
        files={ending: folder for folder, language in known for ending in language.files},
        names={language.name: folder for folder, language in known},
        interpreters={program: folder for folder, language in known for program in language.interpreters},
    )


@cache
def _directory() -> Directory:
    return json.decode((Path(__file__).parent / "directory.json").read_bytes(), type=Directory)


@cache
def _with_ending(ending: str) -> Language:
    return next(each for each in reversed(_languages_in(_directory().files[ending])) if ending in each.files)


def language_of(path: str) -> Language | None:
    """None for prose, data and languages that have no folder."""
    file_types = in_force.get()
    if file_types.languages and (stated := file_types.stated_language(path)):
        by_name = _by_name(path)
        return by_name if by_name and by_name.name == stated else language_named(stated)
    return _by_name(path) or (language_named(file_types.scripts[path]) if path in file_types.scripts else None)


@lru_cache(4096)
def _by_name(path: str) -> Language | None:
    known, name = _directory().files, path.rpartition("/")[2]
    ending = name[name.rfind(".") :] if "." in name else ""
    longer = name[name.rfind(".", 0, -len(ending)) :].lower() if name.count(".") > 1 else ""
    for each in (name, longer, ending, ending.lower()):
        if each in known:
            return _with_ending(each)
    return None


def script_language(path: str, text: str) -> str:
    """The name of the one that its first line names. Empty if its own name says which, or that it is a template."""
    if not text.startswith("#!") or _by_name(path) or path.endswith(_SCRIPT_TEMPLATES):
        return ""
    # As in `#!/usr/bin/env -S MODE=fast python3.12 -u`.
    words = (word.rpartition("/")[2] for word in text[2:200].partition("\n")[0].split() if word[0] != "-")
    program = next((word.rstrip("0123456789.") for word in words if word != "env" and "=" not in word), "")
    candidates = _languages_in(_directory().interpreters.get(program))
    return next((language.name for language in candidates if program in language.interpreters), "")


def language_names() -> list[str]:
    return list(_directory().names)


def language_named(name: str) -> Language | None:
    return next((language for language in _languages_in(_directory().names.get(name)) if language.name == name), None)


def stub_paths(path: str) -> list[str]:
    """Where the file that declares this one's types may be."""
    stubs = language.stubs if (language := language_of(path)) else ()
    return [path.removesuffix(ending) + stub for stub, ending in stubs if path.endswith(ending)]


def is_stub(path: str) -> bool:
    return bool((language := language_of(path)) and path.endswith(tuple(stub for stub, _ in language.stubs)))
