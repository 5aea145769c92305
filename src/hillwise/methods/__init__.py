"""The methods, by name. They know problems only through the hooks of `core.protocol`."""

from hillwise.core.search import Portfolio
from hillwise.methods.auto import Auto
from hillwise.methods.catalogue import SEARCHES

METHODS: dict[str, type[Portfolio]] = {"auto": Auto, **SEARCHES}
