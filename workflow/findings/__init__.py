"""The numbers and claims of the paper. Each comes from a function with the decorator `findings`."""
