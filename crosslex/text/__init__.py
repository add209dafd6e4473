"""Words, stems, languages and the lexicon."""
