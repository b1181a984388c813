"""What the jobs on tails compute."""
