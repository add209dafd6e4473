"""The command line: thin functions over `crosslex.Index`."""
