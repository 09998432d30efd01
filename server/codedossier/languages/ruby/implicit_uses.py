"""What Rails, a gem or a computed name may reach with no call to show for it. None of it is offered as dead."""

import re

from codedossier.ir.links import Flag
from codedossier.ir.values import Entity
from codedossier.languages.ruby.ancestry import OUTSIDE, Ancestor, namespace_of
from codedossier.languages.ruby.members import Members
from codedossier.languages.ruby.names import CLASS_SIDE, INSTANCE_SIDE, MODEL, gem_key

# Assigning a hash of attributes to these calls any of their setters.
_MASS_ASSIGNED = (MODEL, "ActiveModel::Model")
# A schedule names these in a configuration file.
_JOBS = ("ActiveJob::Base", "Sidekiq::Job")


def implied_flags(members: Members, entity: Entity) -> int:
    if not entity.has_symbol or entity.unit.is_test:
        return 0
    if not entity.has(Flag.PRIVATE) and _is_in_gem(members, entity.unit.path):
        return Flag.EXPORTED
    if entity.declaration.form == "class":
        return _of_class(members, entity)
    is_method = entity.declaration.form == "function" and entity.parent.declaration.namespace
    return _of_method(members, entity) if is_method else 0


def _of_class(members: Members, entity: Entity) -> int:
    own = entity.declaration.namespace
    if any(members.descends(own, job) for job in _JOBS):
        return Flag.ENTRY
    is_reopened = entity not in members.classes_named(own)
    return Flag.OVERRIDE * (is_reopened or _is_patch(entity) or _is_found_by_name(members, entity))


def _of_method(members: Members, method: Entity) -> int:
    name, owner = method.declaration.name, method.parent
    holder = owner.declaration.namespace
    if name.endswith("=") and any(members.descends(holder, each) for each in _MASS_ASSIGNED):
        return Flag.ENTRY
    if any(re.fullmatch(pattern, name) for pattern in _patterns(members, holder)):
        return Flag.ENTRY
    if _is_patch(owner):
        return Flag.OVERRIDE
    if not owner.has(Flag.ABSTRACT) or method.has(Flag.STATIC):
        return 0
    is_handed_over = _is_handed_over(members, holder) and not method.has(Flag.PRIVATE)
    return Flag.OVERRIDE * (is_handed_over or members.linker.is_common_member(members.rules, name))


def _is_handed_over(members: Members, module: str) -> bool:
    """A module that nothing is seen to include is handed to a library, which may call any of it."""
    is_included = members.includers(module) or module.endswith(("Helper", "::ClassMethods"))
    return not is_included and not members.linked(module, "include", CLASS_SIDE)


def _patterns(members: Members, namespace: str) -> tuple[str, ...]:
    def gather() -> tuple[str, ...]:
        chain = members.chain(namespace, INSTANCE_SIDE)
        linked = (namespace_of(value) for each in chain for value in members.linked(each.namespace, "pattern"))
        return tuple(sorted(set(linked) - {OUTSIDE}))

    return members.linker.remember((members.rules, "patterns", namespace), gather)


def _is_patch(owner: Entity) -> bool:
    """A class in an initializer is nearly always a library's, opened to change it."""
    return owner.declaration.form == "class" and "config/initializers/" in owner.unit.path


def _is_found_by_name(members: Members, entity: Entity) -> bool:
    """A library finds its own subclasses, Rails a model's by a column, and a class the nested ones of its heirs."""
    own, outer = entity.declaration.namespace, entity.parent.declaration.namespace
    parents = [namespace_of(each) for each in members.linked(own, "superclass")]
    return (
        Ancestor(OUTSIDE, CLASS_SIDE) in members.chain(own, CLASS_SIDE)[-1:] * bool(parents)
        or any(members.descends(each, MODEL) and not each.endswith(("Record", "::Base")) for each in parents)
        or bool(members.declared(members.chain(outer, INSTANCE_SIDE)[1:], entity.declaration.name))
    )


def _is_in_gem(members: Members, path: str) -> bool:
    folder, is_library, _ = f"/{path}".partition("/lib/")
    return bool(is_library and members.linker.declaring(members.rules, gem_key(folder.lstrip("/"))))
