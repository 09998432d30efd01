"""The operations as tools for a language model, in the forms of MCP and of the VS Code extension's manifest."""

from typing import Any

from pydantic.alias_generators import to_camel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from codedossier.operations.answers.declaration import Operation
from codedossier.operations.catalog import public_operations

# The server checks these, and names the bound in its error.
_LEFT_OUT = {"title", "minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum", "pattern", "format"}
# Their names, types and defaults say all that their descriptions do.
_SELF_EXPLAINING = {"limit", "offset", "depth", "maxPaths", "languages", "roles", "tests", "documentation", "format"}
BUDGET_PARAMETER = {"budget": {"type": "integer", "description": "Max tokens."}}
# Claude Code shows a model only the names of the others, until it searches for them.
_ALWAYS_LOADED = {"context", "search", "symbol", "callers", "impact", "review"}
_ROOT_PARAMETER = {"root": {"type": "string", "description": "One workspace folder's absolute path, to ask only that."}}


class _WithoutNull(GenerateJsonSchema):
    """A model leaves an optional parameter out, so it need not read that each may be null."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def _trimmed(field: dict[str, Any], keeps_description: bool = True) -> dict[str, Any]:
    return {
        key: _trimmed(value) if key == "items" else value
        for key, value in field.items()
        if key not in _LEFT_OUT and (value or key != "default") and (keeps_description or key != "description")
    }


def description_for_model(operation: Operation) -> str:
    return " ".join(operation.description.split())


def input_schema(operation: Operation, more: dict[str, Any]) -> dict[str, Any]:
    """The parameters' JSON schema, less what a model gains nothing from. `more` adds those of the frontend."""
    schema = operation.parameters.model_json_schema(schema_generator=_WithoutNull)
    fields = schema["properties"].items()
    properties = {name: _trimmed(field, name not in _SELF_EXPLAINING) for name, field in fields} | more
    return {"type": "object", "properties": properties} | {k: schema[k] for k in ("required", "$defs") if k in schema}


def _tool(operation: Operation) -> dict[str, Any]:
    return {
        "name": f"dossier_{operation.name}",
        "displayName": f"Dossier: {operation.name.replace('_', ' ').title()}",
        "toolReferenceName": to_camel(f"dossier_{operation.name}"),
        "canBeReferencedInPrompt": True,
        "userDescription": operation.summary,
        "modelDescription": description_for_model(operation),
        "inputSchema": input_schema(operation, BUDGET_PARAMETER | _ROOT_PARAMETER),
    }


def _mcp_tool(operation: Operation) -> dict[str, Any]:
    """It has no output schema: a client that is given JSON shows the model all of it, whatever the budget."""
    return {
        "name": operation.name,
        "description": description_for_model(operation),
        "inputSchema": input_schema(operation, BUDGET_PARAMETER),
        "annotations": {"readOnlyHint": True},
    } | ({"_meta": {"anthropic/alwaysLoad": True}} if operation.name in _ALWAYS_LOADED else {})


def mcp_tools() -> list[dict[str, Any]]:
    return [_mcp_tool(operation) for operation in public_operations() if operation.is_tool]


def language_model_tools() -> list[dict[str, Any]]:
    return [_tool(operation) for operation in public_operations() if operation.is_tool]
