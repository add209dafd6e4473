"""Cuts a long text into the passages that are indexed beside the whole."""

PASSAGE_CHARACTERS = 1000
_SHORTEST = PASSAGE_CHARACTERS // 3


def passage_spans(text: str) -> list[tuple[int, int]]:
    """Spans that cover the text, ending where a paragraph does, or else a sentence, or else a word."""
    spans, start = [], 0
    while len(text) - start > PASSAGE_CHARACTERS + _SHORTEST:
        end = start + PASSAGE_CHARACTERS
        for separator in "\n", ". ", "; ", " ":
            if (position := text.rfind(separator, start + _SHORTEST, end)) >= 0:
                end = position + len(separator)
                break
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]
