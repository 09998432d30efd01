"""The operations as tools for a language model, in the form of the VS Code extension's manifest."""

from typing import Any

from pydantic.alias_generators import to_camel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from codedossier.operations.catalog import public_operations
from codedossier.operations.declaration import Operation
from codedossier.operations.text import DEFAULT_TOKEN_BUDGET

# The server checks these, and names the bound in its error.
_LEFT_OUT = {"title", "minLength", "maxLength", "minimum", "maximum", "pattern"}
_OF_THE_REQUEST = {
    "budget": {"type": "integer", "description": "The answer's size in tokens.", "default": DEFAULT_TOKEN_BUDGET},
    "root": {"type": "string", "description": "The workspace folder's absolute path, where several are open."},
}


class _WithoutNull(GenerateJsonSchema):
    """A model leaves an optional parameter out, so it need not read that each may be null."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def _is_telling(key: str, value: object) -> bool:
    return key not in _LEFT_OUT and not (key == "default" and not value)


def input_schema(operation: Operation) -> dict[str, Any]:
    """The parameters' JSON schema, less what a model gains nothing from."""
    schema = operation.parameters.model_json_schema(schema_generator=_WithoutNull)
    properties = {
        name: {key: value for key, value in field.items() if _is_telling(key, value)}
        for name, field in schema["properties"].items()
    }
    return {"type": "object", "properties": properties} | {k: schema[k] for k in ("required", "$defs") if k in schema}


def _tool(operation: Operation) -> dict[str, Any]:
    schema = input_schema(operation)
    return {
        "name": f"dossier_{operation.name}",
        "displayName": f"Dossier: {operation.name.replace('_', ' ').title()}",
        "toolReferenceName": to_camel(f"dossier_{operation.name}"),
        "canBeReferencedInPrompt": True,
        "userDescription": operation.summary,
        "modelDescription": " ".join(operation.description.split()),
        "inputSchema": schema | {"properties": schema["properties"] | _OF_THE_REQUEST},
    }


def language_model_tools() -> list[dict[str, Any]]:
    return [_tool(operation) for operation in public_operations() if operation.is_tool]
