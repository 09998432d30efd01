"""Matches the rules of the tables against resolved names."""

from codedossier.frameworks.loading import entry_names, entry_rules
from codedossier.frameworks.origins import Expression, declarations, origins
from codedossier.frameworks.rules import EntryRule, Names
from codedossier.ir.links import Op
from codedossier.ir.rules import Linker, rules_of
from codedossier.ir.values import Entity


def decorators(linker: Linker, entity: Entity) -> list[Expression]:
    return [Expression(entity.unit, term) for term in linker.as_written(entity).decorators]


def is_named(linker: Linker, expression: Expression, names: Names) -> bool:
    return any(names.qualified.fullmatch(each.name) for each in origins(linker, expression) if each.name)


def may_be_named(linker: Linker, expression: Expression, names: Names) -> bool:
    """Goes by the last name alone, unless that is known to be a library's own function or class.

    That leaves an app passed as a parameter, the workspace's own registry, and an object of a library without a table.
    """
    if is_named(linker, expression, names):
        return True
    term = expression.term
    if term.op not in (Op.NAME, Op.MEMBER):
        return False
    if not names.last_parts.fullmatch(rules_of(expression.unit).member_name("", term.name)):
        return False
    found = [each for each in origins(linker, expression) if each.is_external and "." in each.name]
    return not found or (term.op == Op.MEMBER and _is_object(linker, expression.parts[0]))


def _is_object(linker: Linker, expression: Expression) -> bool:
    return expression.term.op == Op.INSTANCE or any(each.made_by for each in origins(linker, expression))


def is_entry_point(linker: Linker, entity: Entity) -> bool:
    declaration, family = entity.declaration, rules_of(entity.unit).family
    is_decorated = declaration.decorators or entity.parent.declaration.decorators
    if not is_decorated and not entry_names(family).fullmatch(declaration.name):
        return False
    return any(_matches(linker, entity, rule) for rule in entry_rules(family))


def _matches(linker: Linker, entity: Entity, rule: EntryRule) -> bool:
    if not entity.unit.path.endswith(rule.files):
        return False
    if rule.form and entity.declaration.form not in rule.form:
        return False
    if rule.inside and entity.parent.declaration.form not in rule.inside:
        return False
    return bool(
        rule.names.fullmatch(entity.declaration.name)
        or (rule.decorator and _is_decorated(linker, entity, rule.decorators))
        or (rule.member_of and _is_decorated(linker, entity.parent, rule.class_decorators))
    )


def _is_decorated(linker: Linker, entity: Entity, names: Names) -> bool:
    """Also by way of an annotation of the workspace's that carries the one asked for."""
    callees = [each.parts[0] for each in decorators(linker, entity)]
    own = [each for callee in callees for each in declarations(linker, callee) if each.declaration.form == "class"]
    callees += (each.parts[0] for annotation in own for each in decorators(linker, annotation))
    return any(may_be_named(linker, callee, names) for callee in callees)
