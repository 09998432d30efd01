"""A folder per language, each listing its `LANGUAGES`. Nothing outside this package names one."""

import pkgutil
from functools import cache
from importlib import import_module

from codedossier.file_types import in_force
from codedossier.languages.language import Language

_SCRIPT_TEMPLATES = (".in", ".j2", ".jinja", ".tmpl", ".tpl", ".template", ".md", ".txt")


@cache
def all_languages() -> tuple[Language, ...]:
    folders = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg and module.name != "shared"]
    return tuple(language for folder in folders for language in import_module(f"{__name__}.{folder}").LANGUAGES)


@cache
def _by_file_name() -> dict[str, Language]:
    return {ending: language for language in all_languages() for ending in language.files}


def language_of(path: str) -> Language | None:
    """None for prose, data and languages that have no folder."""
    file_types = in_force.get()
    if file_types.languages and (stated := file_types.stated_language(path)):
        by_name = _by_name(path)
        return by_name if by_name and by_name.name == stated else language_named(stated)
    return _by_name(path) or (language_named(file_types.scripts[path]) if path in file_types.scripts else None)


def _by_name(path: str) -> Language | None:
    known, name = _by_file_name(), path.rpartition("/")[2]
    ending = name[name.rfind(".") :] if "." in name else ""
    longer = name[name.rfind(".", 0, -len(ending)) :].lower() if name.count(".") > 1 else ""
    return known.get(name) or known.get(longer) or known.get(ending) or known.get(ending.lower())


def script_language(path: str, text: str) -> str:
    """The name of the one that its first line names. Empty if its own name says which, or that it is a template."""
    if not text.startswith("#!") or _by_name(path) or path.endswith(_SCRIPT_TEMPLATES):
        return ""
    # As in `#!/usr/bin/env -S MODE=fast python3.12 -u`.
    words = (word.rpartition("/")[2] for word in text[2:200].partition("\n")[0].split() if word[0] != "-")
    program = next((word.rstrip("0123456789.") for word in words if word != "env" and "=" not in word), "")
    return next((language.name for language in all_languages() if program in language.interpreters), "")


def language_named(name: str) -> Language | None:
    return next((language for language in all_languages() if language.name == name), None)


def stub_paths(path: str) -> list[str]:
    """Where the file that declares this one's types may be."""
    stubs = language.stubs if (language := language_of(path)) else ()
    return [path.removesuffix(ending) + stub for stub, ending in stubs if path.endswith(ending)]


def is_stub(path: str) -> bool:
    return bool((language := language_of(path)) and path.endswith(tuple(stub for stub, _ in language.stubs)))
