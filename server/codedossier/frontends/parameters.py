"""An operation's parameters as a command sees them, in a shell or in an editor."""

from typing import Any

from pydantic.alias_generators import to_snake

from codedossier.operations.answers.declaration import Operation

_OPTIONAL_POSITIONALS = ("query", "scope")


def command_name(name: str) -> str:
    return to_snake(name).replace("_", "-")


def parameter_schemas(operation: Operation) -> dict[str, dict[str, Any]]:
    """Each parameter's JSON schema, with `null` taken out of its type and `required` put in."""
    schema = operation.parameters.model_json_schema()
    return {
        name: {**field.pop("anyOf", [{}])[0], **field, "required": name in schema.get("required", ())}
        for name, field in schema["properties"].items()
    }


def is_positional(name: str, schema: dict[str, Any]) -> bool:
    return schema["required"] or name in _OPTIONAL_POSITIONALS
