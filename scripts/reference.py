"""docs/reference.md: every operation, command, signal, preset and filter, from their declarations."""

import argparse
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from pydantic.alias_generators import to_camel

from codedossier.frontends.cli.main import build_parser
from codedossier.frontends.parameters import command_name, is_positional, parameter_schemas
from codedossier.operations.answers.declaration import Answer, Operation
from codedossier.operations.catalog import public_operations
from codedossier.ranking.inline import INLINE_KEYS
from codedossier.ranking.presets import all_filters, all_presets
from codedossier.settings import Settings
from codedossier.signals import all_providers
from codedossier.signals.signal import Band, Signal


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    headings = list(headings)
    yield ""
    for cells in (headings, ["---"] * len(headings), *rows):
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _values(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    if schema["type"] == "array":
        return f"list of {_values(schema['items'])}"
    if schema["type"] == "object":
        return f"table of {_values(schema['additionalProperties'])}"
    if "maximum" in schema:
        return f"{schema.get('minimum', 0):,} to {schema['maximum']:,}"
    return str(schema["type"]) + (f", {schema['maxLength']:,} characters at most" if "maxLength" in schema else "")


def _operation(operation: Operation) -> Iterator[str]:
    schemas = parameter_schemas(operation)
    positional = [
        name.upper() if s["required"] else f"[{name.upper()}]" for name, s in schemas.items() if is_positional(name, s)
    ]
    yield f"\n### {operation.name}\n"
    yield " ".join(operation.description.split())
    command = " ".join(["dossier", command_name(operation.name), *positional])
    tool = f" · tool `{operation.name}`" if operation.is_tool else ""
    yield f"\n`{command}` · request `dossier/{to_camel(operation.name)}`{tool}"
    if schemas:
        rows = (
            (
                f"**`{name}`**" if s["required"] else f"`{name}`",
                _values(s),
                f"`{s['default']}`" if s.get("default") else "",
                s.get("description", ""),
            )
            for name, s in schemas.items()
        )
        yield from _table(("Parameter", "Values", "Default", "Meaning"), rows)
    fields = [f"`{to_camel(name)}`" for name in operation.result.model_fields if name not in Answer.model_fields]
    yield f"\nResult: {', '.join(fields)}."


def _own_arguments(parser: argparse.ArgumentParser, left_out: Collection[str]) -> Iterator[str]:
    for action in parser._actions:
        if (
            action.dest in left_out
            or action.help == argparse.SUPPRESS
            or isinstance(action, argparse._SubParsersAction)
        ):
            continue
        value = "|".join(action.choices) if action.choices else str(action.metavar or action.dest.upper())
        words = " ".join([*action.option_strings, *([] if action.nargs == 0 else [value])])
        yield f"[{words}]" if action.option_strings or action.nargs == "?" else words


def _commands(parser: argparse.ArgumentParser, name: str) -> Iterator[tuple[str, str]]:
    """Those that are no operation, and an operation's command where it takes more than the parameters."""
    for commands in (action for action in parser._actions if isinstance(action, argparse._SubParsersAction)):
        for entry in commands._choices_actions:
            command, words = commands.choices[entry.dest], f"{name} {entry.dest}"
            operation = command.get_default("operation")
            left_out = ["help", "root", *(["json", *parameter_schemas(operation)] if operation else [])]
            if (arguments := list(_own_arguments(command, left_out))) or not operation:
                meaning = (
                    f"Beside the parameters of [{operation.name}](#{operation.name})." if operation else entry.help
                )
                yield f"`{' '.join([words, *arguments])}`", meaning or ""
            yield from _commands(command, words)


def _band(band: Band) -> str:
    bounds = [f"> p{band.percentile}"] if band.percentile else []
    bounds += [f"≥ {band.floor:g}"] if band.floor > float("-inf") else []
    always = f", or ≥ {band.always_from:g}" if band.always_from < float("inf") else ""
    return band.label + (f" ({' and '.join(bounds)}{always})" if bounds else "")


def _labels(signal: Signal) -> str:
    of_files = f". Files: {', '.join(map(_band, signal.file_bands))}" if signal.file_bands else ""
    return ", ".join(map(_band, signal.bands)) + of_files + (" †" if signal.needs_commits else "")


def _lines() -> Iterator[str]:
    yield "# Reference\n\n<!-- Written by scripts/generate.py. -->\n"
    yield "[The protocol](protocol.md) has what all operations share. Required parameters are in bold.\n\n## Operations"
    for operation in public_operations():
        yield from _operation(operation)
    yield "\n## Other commands and flags"
    yield from _table(("Command", "Meaning"), _commands(build_parser(public_operations()), "dossier"))
    yield "\n## Signals\n\n[Signals and presets](signals.md) explains the labels. † needs three commits to be judged."
    signals = [signal for provider in all_providers() for signal in provider.signals]
    rows = ((f"`{each.name}`", ", ".join(each.levels), each.meaning, _labels(each)) for each in signals)
    yield from _table(("Signal", "Of", "Meaning", "Labels"), rows)
    yield "\n## Presets"
    presets = (
        (
            f"`{name}`",
            preset.question,
            ", ".join(f"{signal} {weight:g}" for signal, weight in preset.weights.items()),
            ", ".join(preset.filter.filters),
        )
        for name, preset in all_presets(Settings()).items()
    )
    yield from _table(("Preset", "Question", "Weights", "Named filters"), presets)
    yield "\n## Named filters"
    yield from _table(
        ("Filter", "Keeps"), ((f"`{name}`", each.description) for name, each in all_filters(Settings()).items())
    )
    yield "\n## Inline filters"
    yield from _table(("In a query", "Parameter"), ((f"`{key}:`", f"`{name}`") for key, name in INLINE_KEYS.items()))


def reference() -> str:
    return "\n".join(_lines()) + "\n"
