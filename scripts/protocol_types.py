"""The operations' parameters and results as TypeScript types, so that tsc notices when the extension falls behind."""

import json
from typing import Any

from pydantic.json_schema import models_json_schema

from codedossier.operations.catalog import PLUGIN_NAMES, PUBLIC_NAMES, find_operation

_PLAIN_TYPES = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean", "null": "null"}


def _name(reference: str) -> str:
    return "".join(filter(str.isalnum, reference.rpartition("/")[2]))


def _type(schema: dict[str, Any]) -> str:
    match schema:
        case {"$ref": reference}:
            return f"{_name(reference)}Json"
        case {"anyOf": options}:
            return " | ".join(dict.fromkeys(map(_type, options)))
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"const": value}:
            return json.dumps(value)
        case {"prefixItems": members}:
            return f"[{', '.join(map(_type, members))}]"
        case {"items": member}:
            return f"({_type(member)})[]" if member.keys() & {"anyOf", "enum"} else f"{_type(member)}[]"
        case {"properties": fields}:
            # Parameters forbid unknown keys and may leave some out. A result has every one of its own.
            required = schema.get("required", ()) if schema.get("additionalProperties") is False else fields
            members = [f"{name}{'' if name in required else '?'}: {_type(field)}" for name, field in fields.items()]
            return f"{{ {'; '.join(members)} }}"
        case {"additionalProperties": dict(member)}:
            return f"Record<string, {_type(member)}>"
    return _PLAIN_TYPES.get(schema.get("type", ""), "unknown")


def operation_types() -> str:
    operations = list(map(find_operation, PUBLIC_NAMES + PLUGIN_NAMES))
    models = dict.fromkeys(model for each in operations for model in (each.parameters, each.result))
    references, schema = models_json_schema([(model, "serialization") for model in models])
    types = {model: _type(reference) for (model, _), reference in references.items()}
    lines = [
        "// Written by scripts/generate.py.",
        "export interface Operations {",
        *(f"  {op.name}: {{ parameters: {types[op.parameters]}; result: {types[op.result]} }};" for op in operations),
        "}",
        *(f"type {_name(name)}Json = {_type(model)};" for name, model in schema["$defs"].items()),
    ]
    return "\n".join(lines) + "\n"
