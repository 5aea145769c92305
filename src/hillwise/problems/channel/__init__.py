"""Channel routing."""

from hillwise.problems.channel.problem import Channel

__all__ = ["Channel"]
