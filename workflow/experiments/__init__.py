"""A module for each experiment. Its `jobs(config)` yields the jobs whose files the study should have."""
