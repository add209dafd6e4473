"""The gaps where a sentence could end, and the surface features of each."""

import re
from bisect import bisect
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from crosslex.plugins.segment.words import Word

BLOCK, MARGIN = 20_000, 1_500

# White space, or the place where it was lost.
_GAP = re.compile(
    r"""( \s+ | (?<=[.;:\]-]) (?:
        (?<=[a-zà-ÿ)"”][.:]) (?=[A-ZÀ-Ý][a-zà-ÿ'’] | [IVX]+\.)  # erlaubt.Wenn
      | (?<=[.\]]) (?=\*\d)                                     # [15]*744
      | (?<=\.-) (?=[A-ZÀ-Ý])                                   # II.-La
      | (?<=[a-zà-ÿ ][.;:]) (?=\d\d?°)                          # agent ;2° Avoir
    ))""",
    re.VERBOSE,
)
_LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
# A name always follows these, however much "M." looks like the label "A.".
_TITLES = {
    "en": {"Mr.", "Mrs.", "Ms.", "Messrs.", "Prof."},
    "es": {"Sr.", "Sra.", "Sres.", "Dña.", "Excmo.", "Excma.", "Ilmo.", "Ilma."},
    "fr": {"M.", "MM."},
    "pt": {"Sr.", "Sra.", "Dr.", "Dra.", "Exmo.", "Exma.", "Exmos."},
    "de": {"Dr.", "Prof."},
}
_PADDING = 4
_LENGTHS = (2, 4, 8, 14, 22, 32, 45, 60, 80, 105, 135, 250)
_COUNTS = (1, 2, 3, 4, 6, 9, 14, 24)

Features = tuple[Hashable, ...]  # one value a slot; a model's weights hold only for the slots that it learnt


class Candidate(NamedTuple):
    end: int  # where the sentence would end
    start: int  # where the next would start
    opens_item: bool  # whether a line with a label starts there
    features: Features


class Line(NamedTuple):
    first: int  # its first and last word
    last: int
    length: int


def candidates(text: str, lang: str, describe: Callable[[str], Word]) -> Iterator[list[Candidate]]:
    """A text's candidates, a block at a time so that memory stays flat. Margins give each its context."""
    start = 0
    while start < len(text):
        # A block reaches over any run of white space, however long, to the words beyond it.
        beyond = re.compile(r"\s*").match(text, start + BLOCK)
        left, stop = max(start - MARGIN, 0), beyond.end() if beyond else len(text)
        page = _Page(text[left : stop + MARGIN], lang, describe)
        gaps = [gap for gap in page.open_gaps() if start < left + page.ends[gap] <= stop]
        if gaps:
            yield [page.candidate(gap, left) for gap in gaps]
        start = stop


@lru_cache(256)
def _gap_kind(space: str) -> str:
    if breaks := len(_LINE_BREAK.findall(space)):
        return "line" if breaks == 1 else "blank"
    return "wide" if len(space) > 1 or space == "\t" else "space" if space else "glued"


class _Page:
    """A stretch of text as words, gaps and lines. Gap i follows word i."""

    def __init__(self, text: str, lang: str, describe: Callable[[str], Word]) -> None:
        self.text, self.lang = text, lang
        parts = _GAP.split(text.strip())
        offsets = list(accumulate(map(len, parts), initial=len(text) - len(text.lstrip())))
        # Empty lines pad both ends, so that every real word has neighbours.
        before, after, edge = [0] * _PADDING, [len(text)] * _PADDING, [describe("")] * _PADDING
        self.starts, self.ends = before + offsets[0::2] + after, before + offsets[1::2] + after
        self.words = [*edge, *map(describe, parts[0::2]), *edge]
        self.gaps = ["blank"] * _PADDING + list(map(_gap_kind, parts[1::2])) + ["blank"] * (_PADDING + 1)
        self.line_ends = [i for i, kind in enumerate(self.gaps) if kind in ("line", "blank")]
        self.lines = [
            Line(above + 1, last, self.ends[last] - self.starts[above + 1])
            for above, last in zip([-1, *self.line_ends], self.line_ends, strict=False)
        ]
        self.lengths = [line.length for line in self.lines]
        self.continued = [self.words[line.first].plain for line in self.lines]
        self.stops = [0, *(i for i, word in enumerate(self.words) if word.stops), len(self.words) - 2]
        self.plain = list(accumulate([word.plain for word in self.words], initial=0))

    def open_gaps(self) -> Iterator[int]:
        """Every gap but those that plainly lie inside a sentence."""
        words, gaps, titles = self.words, self.gaps, _TITLES.get(self.lang, ())
        for i in range(_PADDING, len(words) - _PADDING - 1):
            left = words[i]
            if gaps[i] != "space" or left.stops:
                if left.text not in titles or gaps[i] == "blank":
                    yield i
            elif left.last == "a":
                if not left.plain and words[i + 1].label:
                    yield i
            elif left.last != "," and not self._leads_in(i):
                right = words[i + 1]
                if left.label or left.last in ";:" or right.label or "A" in right.head or "I" in right.head:
                    yield i

    def _leads_in(self, i: int) -> bool:
        """A section sign belongs to the words after it, as does a dash or bullet that opens a sentence."""
        shape, before = self.words[i].shape, self.words[i - 1]
        if shape in ("-", "•"):
            return self.gaps[i - 1] in ("line", "blank") or (before.stops and not before.label)
        return shape in ("§", "§§")

    def candidate(self, i: int, offset: int) -> Candidate:
        opens_item = self.words[i + 1].label and self.gaps[i] in ("line", "blank")
        features = self._of_words(i) + self._of_lines(i) + self._of_sentences(i)
        return Candidate(offset + self.ends[i], offset + self.starts[i + 1], opens_item, features)

    def _of_words(self, i: int) -> Features:
        """Four words to the left and three to the right. With `lang`, a feature learns a local convention."""
        l4, l3, l2, left, right, r2, r3 = self.words[i - 3 : i + 4]
        g3, g2, gap, next_gap, last_gap = self.gaps[i - 2 : i + 3]
        lang, last = self.lang, left.last
        opens = l2.stops or g2 != "space"
        return (
            (lang, gap), (gap, left.tail, right.head), (lang, gap, last, right.head),
            (last, left.core), (left.text, right.head), left.shape, left.shape[-4:], left.core[-3:],
            (left.tail, left.size, left.head), (last, left.habit, left.head),
            right.text, right.core, right.shape, (right.habit, right.head), (right.size, right.tail),
            (left.shape, right.shape), (left.tail, right.text), (last, left.habit, right.habit),
            l2.text, (l2.shape, g2), (l2.text, left.shape), (l2.shape, left.shape), (l2.habit, l2.tail),
            (lang, g2, left.shape), (g2, left.label, l2.stops, l2.last, gap),
            (lang, left.label and opens, right.plain, gap),
            l3.text, (l3.shape, g3), l4.shape,
            r2.text, (next_gap, r2.shape), (right.shape, r2.shape), (r2.habit, r2.head),
            (lang, gap, last, right.label, next_gap, r2.head), (last_gap, r3.shape), r3.text,
        )  # fmt: skip

    def _of_lines(self, i: int) -> Features:
        """Headings are short lines, and a line that was wrapped has no room for the next word."""
        number, gap, words, lang = bisect(self.line_ends, i - 1), self.gaps[i], self.words, self.lang
        above, line, below = self.lines[number - 1 : number + 2]
        ahead = line if i < line.last else below
        nearby = slice(max(number - 6, 0), number + 7)
        width, wrapped = min(max(self.lengths[nearby]), 300), bisect((1, 2, 4), sum(self.continued[nearby]))
        reach = self.ends[i] - self.starts[line.first]
        rest, place = self.ends[ahead.last] - self.starts[i + 1], min(i - line.first, 4)
        wanted = reach + self.ends[i + 1] - self.starts[i + 1]
        fill = bisect((0.3, 0.6, 0.8, 0.9, 0.97), wanted / width) if i == line.last else -1
        opener, last, right = words[line.first], words[i].last, words[i + 1]
        return (
            (gap, bisect(_LENGTHS, reach)), (gap, bisect(_LENGTHS, rest)),
            (fill, wrapped), (fill, last, right.head[0]), (gap, bisect(_LENGTHS, width), wrapped),
            (gap, opener.shape), (opener.text, place),
            (lang, gap, opener.label, right.label, last), (lang, gap, last, opener.head, place),
            (gap, words[above.last].last, self.gaps[above.last], opener.head[0]),
            (gap, bisect(_LENGTHS, above.length), words[above.first].label),
            (gap, words[ahead.last].last, self.gaps[ahead.last], words[ahead.last + 1].head[:1]),
            (gap, self._plain_words(line.first, i), self._plain_words(i + 1, ahead.last)),
        )  # fmt: skip

    def _of_sentences(self, i: int) -> Features:
        """What lies between this gap and the stops on either side: prose, a citation, a quotation."""
        words, text, end, last = self.words, self.text, self.ends[i], self.words[i].last
        before, after = self.stops[bisect(self.stops, i - 1) - 1], self.stops[bisect(self.stops, i)]
        behind, ahead = text[max(end - 300, 0) : end], text[end : end + 300]
        bracketed = behind.rfind("(") > behind.rfind(")"), ")" in ahead.partition("(")[0]
        quoted = behind.rfind("“") > behind.rfind("”") or behind.rfind("«") > behind.rfind("»")
        return (
            (*bracketed, last), (self.lang, quoted, last),
            (self.gaps[i], (".  " in behind) + (".  " in ahead), last),
            (bisect(_COUNTS, i - before), self._plain_words(before + 1, i)),
            (bisect(_COUNTS, after - i), self._plain_words(i + 1, after)),
            words[before].shape, words[before + 1].text,
            words[after].shape, (words[after + 1].head, words[after].habit),
        )  # fmt: skip

    def _plain_words(self, first: int, last: int) -> int:
        return bisect((1, 2, 5), self.plain[last + 1] - self.plain[first])
