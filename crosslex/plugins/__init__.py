"""The built-in plug-ins. They register through entry points, as an outside package would."""
