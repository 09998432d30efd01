"""Measurements of symbols and files. A provider is a module in `providers` that has a `PROVIDER`."""

import pkgutil
from functools import cache
from importlib import import_module

from codedossier.model import Level, UsageError
from codedossier.signals import providers
from codedossier.signals.signal import Provider, Signal
from codedossier.wording import unknown_name

FILE_PREFIX = "file."


@cache
def all_providers() -> tuple[Provider, ...]:
    modules = pkgutil.iter_modules(providers.__path__, f"{providers.__name__}.")
    return tuple(import_module(module.name).PROVIDER for module in modules)


@cache
def all_signals() -> dict[str, Signal]:
    return {signal.name: signal for provider in all_providers() for signal in provider.signals}


def find_signal(name: str, level: Level = "symbol") -> tuple[Signal, Level]:
    """The signal, and whose value is meant: the file's for `file.name`, and for a signal that only files have."""
    signal = all_signals().get(name.removeprefix(FILE_PREFIX))
    if not signal:
        raise UsageError(unknown_name("signal", name, all_signals()))
    if level == "symbol" and "symbol" in signal.levels and not name.startswith(FILE_PREFIX):
        return signal, "symbol"
    if "file" not in signal.levels:
        raise UsageError(f"the signal {signal.name} is measured for symbols, not for files")
    return signal, "file"


def find_numeric_signal(name: str, level: Level = "symbol") -> tuple[Signal, Level]:
    signal, level = find_signal(name, level)
    if not signal.is_numeric:
        raise UsageError(f"the signal {signal.name} is not a number")
    return signal, level
