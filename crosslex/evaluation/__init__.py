"""Measures search systems on a labelled corpus."""
