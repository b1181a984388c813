"""The figures and tables of the paper. Each is a function with the decorator `figure` or `table`."""
