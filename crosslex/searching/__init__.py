"""The path of one query: `query`, `ranking`, `hits`, and on request `explaining`."""
