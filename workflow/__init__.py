"""Our study: its experiments, figures, findings and manuscript, as jobs for `tailsets.study`."""
