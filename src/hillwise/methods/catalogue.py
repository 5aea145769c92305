"""The listed classes by name: the methods that search by themselves, and the trainers."""

from hillwise.core.errors import InputError
from hillwise.core.search import Method
from hillwise.learning.model import Model
from hillwise.learning.trainer import Trainer
from hillwise.methods import listed
from hillwise.methods.policy.learner import is_policy

_ALL = [kind for kind in vars(listed).values() if isinstance(kind, type)]
SEARCHES: dict[str, type[Method]] = {kind.name: kind for kind in _ALL if issubclass(kind, Method)}
TRAINERS: dict[str, type[Trainer]] = {kind.name: kind for kind in _ALL if issubclass(kind, Trainer)}


def follower(model: Model) -> type[Method]:
    """The method that a model is for: greedy for a policy, anneal for a value function, or else its trainer."""
    able = {name: method for name, method in SEARCHES.items() if method.follows(model)}
    if not able:
        raise InputError(f"no method of this release follows {model!r}")
    return able.get("greedy" if is_policy(model) else "anneal") or able.get(model.method) or next(iter(able.values()))
