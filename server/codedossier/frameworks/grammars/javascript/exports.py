"""What a JavaScript file exports, for frameworks that load files by their paths."""

from codedossier.frameworks.origins import Expression
from codedossier.ir.rules import Linker
from codedossier.ir.values import Unit
from codedossier.languages.typescript.reader import EXPORTS, WHOLE_MODULE


def exported(linker: Linker, unit: Unit, name: str = "default") -> list[Expression]:
    names = (name, WHOLE_MODULE) if name == "default" else (name,)
    aliases = (alias for each in names for alias in linker.declared_in(unit.entity(EXPORTS), each))
    return [Expression(unit, each.declaration.value) for each in aliases]
