"""The build puts two modules of the package belay here, for a Python that lacks the package."""
