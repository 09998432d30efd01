"""What a file takes from outside the workspace, and whether a call is proved to go there."""

from codedossier.frameworks.origins import Expression, origins
from codedossier.ir.links import Op
from codedossier.ir.rules import rules_of
from codedossier.linking.changes import TOP_LEVEL
from codedossier.linking.linker import Linker


def library_names(linker: Linker, expression: Expression) -> list[str]:
    return list(dict.fromkeys(each.name for each in origins(linker, expression) if each.is_external and each.name))


def may_stay_inside(linker: Linker, callee: Expression) -> bool:
    """Of what seems to be a library's: whether the workspace declares its name, and nothing proves the library."""
    rules, term = rules_of(callee.unit), callee.term
    if rules.has_static_types or term.op not in (Op.NAME, Op.MEMBER) or linker.is_common_member(rules, term.name):
        return False
    if all(linker.few_paths(rules, prefix + term.name) == set() for prefix in ("", TOP_LEVEL)):
        return False
    if names := library_names(linker, callee):
        return not any(rules.is_library(linker, callee.unit, name) for name in names)
    # A library's container may hold anything.
    return term.op == Op.MEMBER and callee.parts[0].term.name in ("item", "$element")


def imported_library(linker: Linker, imported: Expression) -> str:
    """The module, also where a name in it is what is imported. Empty for a relative path that leads nowhere."""
    module = imported.parts[0] if imported.term.op == Op.MEMBER else imported
    name = module.term.name if module.term.op == Op.IMPORT else next(iter(library_names(linker, imported)), "")
    return "" if name.startswith(".") else name
