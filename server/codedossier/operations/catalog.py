"""Every operation by name. Its module is imported on first use, so a command loads only what it needs."""

from importlib import import_module

from codedossier.model import UsageError
from codedossier.operations.answers.declaration import Operation
from codedossier.wording import unknown_name

# The module of each operation, in the order of menus and help.
_PUBLIC = {
    # Finding code.
    "context": "context.operation",
    "overview": "find.overview",
    "search": "find.search",
    "symbol": "find.symbol",
    "similar": "find.similar",
    "duplicates": "find.duplicates",
    # The call graph.
    "callers": "calls.callers",
    "callees": "calls.callers",
    "references": "review.references.operation",
    "trace_path": "calls.trace_path",
    "impact": "calls.impact",
    "tests": "testing.operation",
    "graph": "calls.graph",
    "cycles": "calls.cycles",
    "architecture": "architecture.operation",
    "routes": "calls.routes",
    "flow": "calls.flow",
    # History and risk.
    "history": "risk.history",
    "why": "risk.why",
    "risk_overlay": "risk.risk_overlay",
    "risk_map": "risk.risk_map",
    "review": "review.operation",
    "backtest": "risk.backtest",
    # The index itself.
    "index": "admin.status",
    "status": "admin.status",
}
# Requests that only an editor's plugin has a use for.
_FOR_PLUGINS = {
    "menus": "editor.menus",
    "dated_history": "editor.commits",
    "dated_why": "editor.commits",
    "commit_diff": "editor.commits",
    "branches": "editor.commits",
    "clients": "editor.clients",
    "risky_functions": "editor.risky",
    "follow": "editor.following",
    "call_picture": "editor.call_picture",
    "flow_picture": "editor.flow_picture",
    "architecture_picture": "editor.architecture_picture",
    "symbols_like": "editor.names",
}
# For the frontends alone.
_PRIVATE = {
    **_FOR_PLUGINS,
    "revision": "risk.revision",
    "treemap": "risk.treemap",
    "lenses": "editor.lenses",
    "risk_marks": "editor.lenses",
    "hover": "editor.cursor",
    "named_at": "editor.cursor",
    "symbol_around": "editor.cursor",
    "card": "editor.cursor",
    "saved_lines": "editor.cursor",
    "links_at": "editor.cursor",
    "places": "editor.places",
    "first_problems": "editor.findings",
    "problems": "editor.findings",
    "glossary": "admin.glossary",
    "prepare_export": "admin.export",
    "save_snapshot": "admin.upkeep",
    "load_snapshot": "admin.upkeep",
    "check_stores": "admin.upkeep",
}

PUBLIC_NAMES = tuple(_PUBLIC)
PLUGIN_NAMES = tuple(_FOR_PLUGINS)


def find_operation(name: str) -> Operation:
    if not (module := _PUBLIC.get(name) or _PRIVATE.get(name)):
        raise UsageError(unknown_name("operation", name, PUBLIC_NAMES))
    found: Operation = getattr(import_module(f"codedossier.operations.{module}"), name)
    return found


def public_operations() -> list[Operation]:
    return list(map(find_operation, PUBLIC_NAMES))
