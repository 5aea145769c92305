"""Work on the user's executor: threads, processes or a cluster."""
