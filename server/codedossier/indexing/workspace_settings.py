"""Reads `.dossier.toml`. While it has an error, the last good settings stay in force."""

from collections.abc import Callable
from pathlib import Path

from codedossier.frameworks.own_rules import own_tables
from codedossier.languages import language_names
from codedossier.model import DossierError
from codedossier.settings import SETTINGS_FILE, BadSetting, Settings, parse_settings
from codedossier.store.database import Database, get_meta, set_meta
from codedossier.syntax.source import decode, size_refusal
from codedossier.wording import unknown_name

# Raises BadSetting. The names of signals and filters are known only to the layers above.
Check = Callable[[Settings], None]


def _read(file: Path) -> str:
    if not file.is_file():
        return ""
    try:
        if refusal := size_refusal(file.stat().st_size):
            raise DossierError(f"{SETTINGS_FILE} is {refusal}")
        return decode(file.read_bytes(), "utf-8")
    except OSError as error:
        raise DossierError(f"{SETTINGS_FILE} is unreadable: {error.strerror}") from None


def _check_languages(settings: Settings) -> None:
    known = ["text", *language_names()]
    for glob, name in settings.languages.items():
        if name not in known:
            raise BadSetting(("languages", glob), unknown_name("language", name, known))


def _parse(text: str, check: Check) -> Settings:
    try:
        settings = parse_settings(text)
        check(settings)
        _check_languages(settings)
        if settings.frameworks:
            own_tables(settings.frameworks)
        return settings
    except BadSetting as error:
        raise DossierError(f"{SETTINGS_FILE}, line {error.line_in(text)}: {error}") from None


def load_settings(root: Path, database: Database, check: Check) -> tuple[Settings, str | None]:
    """The settings in force, and what is wrong with the file."""
    with database.read() as db:
        last_good = get_meta(db, "settings", "")
    try:
        text = _read(root / SETTINGS_FILE)
        settings = _parse(text, check)
    except DossierError as error:
        return parse_settings(last_good), f"{error}. The last good settings stay in force."
    if text != last_good:
        with database.write() as db:
            set_meta(db, "settings", text)
    return settings, None
