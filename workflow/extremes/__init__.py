"""What the jobs on extreme directions compute."""
