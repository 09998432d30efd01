"""A folder per language, each listing its `LANGUAGES`. Nothing outside this package names one."""

import pkgutil
from functools import cache
from importlib import import_module

from codedossier.languages.language import Language


@cache
def all_languages() -> tuple[Language, ...]:
    folders = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg and module.name != "shared"]
    return tuple(language for folder in folders for language in import_module(f"{__name__}.{folder}").LANGUAGES)


@cache
def _by_file_name() -> dict[str, Language]:
    return {ending: language for language in all_languages() for ending in language.files}


def language_of(path: str) -> Language | None:
    """None for prose, data and languages that have no folder."""
    name = path.rpartition("/")[2]
    return _by_file_name().get(name) or _by_file_name().get(name[name.rfind(".") :] if "." in name else "")


def language_named(name: str) -> Language | None:
    return next((language for language in all_languages() if language.name == name), None)


def stub_paths(path: str) -> list[str]:
    """Where the file that declares this one's types may be."""
    stubs = language.stubs if (language := language_of(path)) else ()
    return [path.removesuffix(ending) + stub for stub, ending in stubs if path.endswith(ending)]


def is_stub(path: str) -> bool:
    return bool((language := language_of(path)) and path.endswith(tuple(stub for stub, _ in language.stubs)))
