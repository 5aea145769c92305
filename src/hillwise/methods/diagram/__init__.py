"""Decision diagrams over the steps of a problem (Bergman, Cire, van Hoeve and Hooker 2016)."""
