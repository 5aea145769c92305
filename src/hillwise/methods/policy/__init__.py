"""A problem as a game of choices, for every learner of policies and every way to decode one."""
