"""The members that Laravel makes up at run time: relations and accessors as properties, scopes, and facades."""

import re

from msgspec.structs import replace

from codedossier.ir.links import UNKNOWN, Flag, Op
from codedossier.ir.rules import Linker, Rules, entities
from codedossier.ir.values import Entity, Instance, Reference, Value, Values, concrete, union
from codedossier.languages.language import words
from codedossier.languages.php.container import bound_to
from codedossier.languages.php.names import CALLED, NameReader, global_key

_ELOQUENT = "Illuminate.Database.Eloquent."
_TO_ONE = words("belongsTo hasOne hasOneThrough morphOne")
_TO_MANY = words("belongsToMany hasMany hasManyThrough morphMany morphToMany morphedByMany")
_ACCESSOR = re.compile(r"([gs]et)([A-Z]\w*)Attribute")
_SCOPE = re.compile("scope[A-Z]")
# The type variable for the query that a scope is called on, which is what it gives back.
_QUERY = "<query>"
# Members of the prelude's classes: the model that a query is for, and any method that gives the query back.
_MODEL = "model_"
_CHAINED = "chained_" + CALLED


def note_conventions(reader: NameReader, method: int, returned: int) -> None:
    """Gives a scope or a relation its type, and adds the property that a relation or an accessor stands for."""
    declaration = reader.declarations[method]
    if _SCOPE.match(declaration.name) and declaration.parameters:
        declaration.value = reader.term(Op.TYPE_VARIABLE, _QUERY, (declaration.value,))
    if declaration.name == "getFacadeAccessor" and reader.terms[returned].op == Op.TEXT:
        declaration.value = bound_to(reader, returned)
    relation, model = _relation(reader, returned)
    if relation:
        declaration.value = reader.instance(reader.term(Op.NAME, _ELOQUENT + "Builder"), model)
        many = reader.instance(reader.term(Op.NAME, _ELOQUENT + "Collection"), UNKNOWN, model)
        name, flag, value = declaration.name, Flag.GETTER, model if relation in _TO_ONE else many
    elif accessor := _ACCESSOR.fullmatch(declaration.name):
        name, value = re.sub(r"(?<=.)(?=[A-Z])", "_", accessor[2]).lower(), declaration.value
        flag = Flag.GETTER if accessor[1] == "get" else Flag.SETTER
    else:
        return
    reader.declarations.append(replace(declaration, flags=flag, value=value, parameters=(), decorators=()))
    reader.add_member(declaration.parent, len(reader.declarations) - 1, name)


def _relation(reader: NameReader, returned: int) -> tuple[str, int]:
    """The kind and the model of the relation that a chain of calls starts with."""
    call = reader.terms[returned]
    while call.op == Op.CALL and (callee := reader.terms[call.parts[0]]).op == Op.MEMBER:
        kind = callee.name.removesuffix(CALLED)
        if callee.parts[0] == reader.scope.receiver and kind in _TO_ONE | _TO_MANY and len(call.parts) > 1:
            return kind, reader.instance(call.parts[1])
        call = reader.terms[callee.parts[0]]
    return "", UNKNOWN


def _descends_from(linker: Linker, entity: Entity, name: str) -> bool:
    return any(not each.unit.path and each.declaration.name == name for each in entities(linker.mro(entity)))


def models(linker: Linker, receiver: Value) -> Values:
    """The model that it is, or that it is a query for."""
    if not isinstance(receiver, Reference | Instance) or receiver.entity.declaration.form != "class":
        return ()
    if _descends_from(linker, receiver.entity, "Model"):
        return (Instance(receiver.entity),)
    is_query = _descends_from(linker, receiver.entity, "Builder")
    return concrete(linker.contents(linker.member(receiver, _MODEL))) if is_query else ()


def forwarded_method(linker: Linker, rules: Rules, receiver: Instance, key: str) -> Values:
    """What runs for a method, in lower case, that no class declares."""
    if accessors := linker.member(receiver, "getfacadeaccessor" + CALLED):
        served = union(linker.result(each) for each in accessors if isinstance(each, Reference))
        if own := [each for each in entities(served) if each != receiver.entity]:
            return union(linker.member(Instance(each), key) for each in own)
    found = models(linker, receiver)
    is_query = _descends_from(linker, receiver.entity, "Builder")
    if not found and not is_query:
        return ()
    if scopes := [each for model in found for each in entities(linker.member(model, "scope" + key))]:
        query = receiver if is_query else _query_for(linker, rules, receiver)
        return tuple(Reference(each, ((_QUERY, (query,)),)) for each in scopes)
    if is_query:
        return linker.member(receiver, _CHAINED)
    return rules.member(linker, _query_for(linker, rules, receiver), key)


def _query_for(linker: Linker, rules: Rules, model: Instance) -> Instance:
    builder = entities(linker.own_members(linker.prelude(rules), global_key(_ELOQUENT + "Builder")))[0]
    return Instance(builder, ((model,),))
