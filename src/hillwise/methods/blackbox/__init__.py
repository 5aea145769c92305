"""Methods that see nothing but the objective and the violation of whole solutions."""

from hillwise.methods.blackbox.linkage import Linkage
from hillwise.methods.blackbox.schemata import Schemata

__all__ = ["Linkage", "Schemata"]
