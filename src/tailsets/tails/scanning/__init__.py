"""The parts of a scan: null laws, rounding, the search among cells, and the result."""
