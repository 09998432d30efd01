"""The presets, signals and named filters, listed for a model from their declarations."""

from collections.abc import Callable, Iterator

from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.ranking.presets import all_filters, all_presets
from codedossier.settings import Settings
from codedossier.signals import all_signals


def presets(settings: Settings) -> Iterator[str]:
    """Every value of search's `preset`: the question that it answers and the signals that it weighs."""
    for name, preset in all_presets(settings).items():
        weights = ", ".join(f"{signal} {weight:g}" for signal, weight in preset.weights.items())
        yield f"{name}: {preset.question}" + (f" Weighs {weights}." if weights else "")


def signals(settings: Settings) -> Iterator[str]:
    """Every signal for search's `weights`, `min`, `max` and `labels`. `file.` before a name means the file's."""
    for name, signal in all_signals().items():
        labels = ", ".join(dict.fromkeys(band.label for band in (*signal.bands, *signal.file_bands)))
        yield f"{name} ({', '.join(signal.levels)}): {signal.meaning}" + (f" Labels: {labels}." if labels else "")


def filters(settings: Settings) -> Iterator[str]:
    """Every name for search's `filters`, and what it keeps."""
    for name, named in all_filters(settings).items():
        yield f"{name}: {named.description}"


CATALOGS: dict[str, Callable[[Settings], Iterator[str]]] = {each.__name__: each for each in (presets, signals, filters)}


class Glossary(Answer):
    # The entries of each catalog.
    catalogs: dict[str, list[str]]


@operation(needs=["symbols"], render=None, is_tool=False)
def glossary(context: Context, asked: Parameters) -> Glossary:
    """List the names that a search accepts, the workspace's own among them."""
    return Glossary(catalogs={name: list(entries(context.index.settings)) for name, entries in CATALOGS.items()})
