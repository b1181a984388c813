"""Pictures of results, for users, the command and the paper alike."""
