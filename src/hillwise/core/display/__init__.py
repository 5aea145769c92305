"""How a result is shown: pictures and HTML. Matplotlib is imported on use, and its global state is left alone."""
