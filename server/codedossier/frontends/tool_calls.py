"""A tool's arguments as a model means them. Models fill in what they do not use, and write values as text."""

import json
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from codedossier.frontends.parameters import parameter_schemas
from codedossier.model import UsageError
from codedossier.operations.answers.declaration import Operation
from codedossier.operations.answers.text import DEFAULT_TOKEN_BUDGET, LEAST_TOKEN_BUDGET

Schema = dict[str, Any]


def _is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


def _decoded(value: object, *kinds: type) -> object:
    """What some JSON text stands for, if that is of one of these kinds."""
    with suppress(ValueError, RecursionError):
        if isinstance(value, str) and isinstance(decoded := json.loads(value), (*kinds, type(None))):
            return decoded
    return value


def _as_list(value: object, item: Schema) -> list[object]:
    if (decoded := _decoded(value, list)) is None:
        return []
    # An example of code, such as `[1, 2]`, is JSON too.
    if isinstance(decoded, list) and (decoded is value or all(isinstance(each, str) for each in decoded)):
        return decoded
    return list(value.split(",")) if isinstance(value, str) and "enum" in item else [value]


def _as_meant(value: object, schema: Schema) -> object:
    """Numbers and booleans stay text, which validation reads. What fits nothing is left for it to refuse."""
    match schema.get("type"):
        case "array":
            items = (_as_meant(each, schema["items"]) for each in _as_list(value, schema["items"]))
            return [each for each in items if not _is_blank(each)]
        case "object" if isinstance(table := _decoded(value, dict), dict):
            entries = {name: _as_meant(each, schema["additionalProperties"]) for name, each in table.items()}
            return {name: each for name, each in entries.items() if not _is_blank(each)}
        case "string" if type(value) is int:
            return str(value)
        case "string" if schema.keys().isdisjoint({"enum", "format", "pattern"}):
            return value
    return _decoded(value.strip()) if isinstance(value, str) else value


def meant_arguments(operation: Operation, given: object) -> dict[str, Any]:
    if not isinstance(arguments := _decoded(given, dict) or {}, dict):
        raise UsageError(f"{operation.name}: the parameters must be an object")
    schemas = parameter_schemas(operation)
    meant = {name: _as_meant(value, schemas.get(to_camel(name), {})) for name, value in arguments.items()}
    return {name: value for name, value in meant.items() if not _is_blank(value)}


def meant_budget(given: object) -> int:
    if _is_blank(_decoded(given)):
        return DEFAULT_TOKEN_BUDGET
    with suppress(ValidationError):
        if (budget := TypeAdapter(int).validate_python(given)) >= LEAST_TOKEN_BUDGET:
            return budget
    raise UsageError(f"budget: should be a whole number of tokens, at least {LEAST_TOKEN_BUDGET}")
