"""Presets and named filters: the built-in ones and the workspace's own."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from codedossier.model import Level, UsageError
from codedossier.settings import BadSetting, Filter, NamedFilter, Preset, Settings, parse_settings
from codedossier.signals import find_numeric_signal, find_signal
from codedossier.signals.labels import label_names
from codedossier.wording import unknown_name

DEFAULT_PRESET = "relevance"


@cache
def _built_in() -> Settings:
    return parse_settings(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def all_presets(settings: Settings) -> dict[str, Preset]:
    return _built_in().presets | settings.presets


def all_filters(settings: Settings) -> dict[str, NamedFilter]:
    return _built_in().filters | settings.filters


def find_preset(settings: Settings, name: str) -> Preset:
    if name not in (presets := all_presets(settings)):
        raise UsageError(unknown_name("preset", name, presets))
    return presets[name]


def expand(settings: Settings, conditions: Filter, within: tuple[str, ...] = ()) -> Iterator[Filter]:
    """The filter itself, and every named filter that it leads to."""
    yield conditions
    known = all_filters(settings)
    for name in conditions.filters:
        if name not in known:
            raise UsageError(unknown_name("filter", name, known))
        if name in within:
            raise UsageError(f"the filter {name} includes itself")
        yield from expand(settings, known[name], (*within, name))


def check_labels(name: str, wanted: tuple[str, ...], level: Level) -> None:
    known = label_names(*find_numeric_signal(name, level))
    for label in wanted:
        if label not in known:
            raise UsageError(unknown_name(f"{name} label", label, known))


def _check_filter(settings: Settings, keys: tuple[str, ...], conditions: Filter, level: Level) -> None:
    place = (*keys, "filters")
    try:
        list(expand(settings, conditions))
        for table, names in (("min", conditions.min), ("max", conditions.max), ("labels", conditions.labels)):
            for name in names:
                place = (*keys, table, name)
                check_labels(name, conditions.labels[name] if table == "labels" else (), level)
    except UsageError as error:
        raise BadSetting(place, str(error)) from None


def _check_signals(
    keys: tuple[str, ...], names: Iterable[str], find: Callable[[str, Level], object], level: Level
) -> None:
    for name in names:
        try:
            find(name, level)
        except UsageError as error:
            raise BadSetting((*keys, name), str(error)) from None


def check_names(settings: Settings) -> None:
    """Raises BadSetting at the first signal, label or filter that does not exist."""
    for title, preset in settings.presets.items():
        _check_signals(("presets", title, "weights"), preset.weights, find_numeric_signal, preset.level)
        _check_signals(("presets", title, "shows"), preset.shows, find_signal, preset.level)
        _check_filter(settings, ("presets", title, "filter"), preset.filter, preset.level)
    for title, conditions in settings.filters.items():
        _check_signals(("filters", title, "weights"), conditions.weights, find_numeric_signal, "symbol")
        _check_filter(settings, ("filters", title), conditions, "symbol")
