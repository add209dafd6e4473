"""The gaps where a sentence could end, and the surface features of each."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from crosslex.plugins.segment.words import Word

BLOCK, MARGIN = 40_000, 3_000

# White space, or the place where it was lost: "Act.[7]", "erlaubt.Wenn", "II.-La", "agent ;2° Avoir".
_GAP = re.compile(
    r"""(\s+|(?<=[.;:\]-])(?:(?<=[a-zà-ÿ)"”][.:])(?=[A-ZÀ-Ý][a-zà-ÿ'’])|(?<=[.\]])(?=\*\d)"""
    r"""|(?<=\.-)(?=[A-ZÀ-Ý])|(?<=[a-zà-ÿ ][.;:])(?=\d{1,2}°)))"""
)
_LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
_PADDING = 4
_LENGTHS = (2, 4, 8, 14, 22, 32, 45, 60, 80, 105, 135, 250)
_COUNTS = (1, 2, 3, 4, 6, 9, 14, 24)


class Candidate(NamedTuple):
    end: int  # where the sentence would end
    start: int  # where the next would start
    features: list[str]


class Line(NamedTuple):
    first: int  # its first and last word
    last: int
    length: int


def candidates(text: str, lang: str, describe: Callable[[str], Word]) -> Iterator[list[Candidate]]:
    """A text's candidates, a block at a time so that memory stays flat. Margins give each its context."""
    for start in range(0, len(text), BLOCK):
        left, stop = max(start - MARGIN, 0), start + BLOCK
        page = _Page(text[left : stop + MARGIN], describe)
        found = []
        for gap in page.open_gaps():
            end = left + page.ends[gap]
            if start < end <= stop:
                found.append(Candidate(end, left + page.starts[gap + 1], page.features(gap, lang)))
        yield found


def _gap_kind(space: str) -> str:
    if breaks := len(_LINE_BREAK.findall(space)):
        return "line" if breaks == 1 else "blank"
    return "wide" if len(space) > 1 or space == "\t" else "space" if space else "glued"


class _Page:
    """A stretch of text as words, gaps and lines. Gap i follows word i."""

    def __init__(self, text: str, describe: Callable[[str], Word]) -> None:
        self.text = text
        # Empty lines pad both ends, so that every real word has neighbours.
        parts = _GAP.split(text.strip())
        offsets = list(accumulate(map(len, parts), initial=len(text) - len(text.lstrip())))
        self.starts = [0] * _PADDING + offsets[0::2] + [len(text)] * _PADDING
        self.ends = [0] * _PADDING + offsets[1::2] + [len(text)] * _PADDING
        edge = [describe("")] * _PADDING
        self.words = [*edge, *map(describe, parts[0::2]), *edge]
        kinds = ["space" if space == " " else _gap_kind(space) for space in parts[1::2]]
        self.gaps = ["blank"] * _PADDING + kinds + ["blank"] * (_PADDING + 1)
        self.line_ends = [i for i, kind in enumerate(self.gaps) if kind in ("line", "blank")]
        self.lines = [
            Line(before + 1, last, self.ends[last] - self.starts[before + 1])
            for before, last in zip([-1, *self.line_ends], self.line_ends, strict=False)
        ]
        self.stops = [0, *(i for i, word in enumerate(self.words) if word.stops), len(self.words) - 2]
        self.plain = list(accumulate((word.plain for word in self.words), initial=0))
        self._layouts: dict[int, tuple[int, int]] = {}

    def open_gaps(self) -> Iterator[int]:
        """Every gap but those that plainly lie inside a sentence."""
        for i in range(_PADDING, len(self.words) - _PADDING - 1):
            left, right = self.words[i], self.words[i + 1]
            if self.gaps[i] != "space" or left.stops:
                yield i
            elif (last := left.tail[-1]) == "a":
                if right.label and not left.plain:
                    yield i
            elif last != "," and (left.label or last in ";:" or right.label or "A" in right.head):
                yield i

    def features(self, i: int, lang: str) -> list[str]:
        named = self._of_words(i, lang) + self._of_lines(i, lang) + self._of_sentences(i, lang)
        return [f"{slot} {value}" for slot, value in enumerate(named)]

    def _of_words(self, i: int, lang: str) -> list[str]:
        l4, l3, l2, left, right, r2, r3 = self.words[i - 3 : i + 4]
        g3, g2, gap, next_gap, last_gap = self.gaps[i - 2 : i + 3]
        last = left.tail[-1]
        return [
            f"{lang} {gap}", f"{gap} {left.tail} {right.head}", f"{lang} {gap} {last} {right.head}",
            f"{last} {left.core}", f"{left.text} {right.head}", left.shape, left.shape[-4:], left.core[-3:],
            f"{left.tail} {left.size} {left.head}", f"{last} {left.habit} {left.head}",
            right.text, right.core, right.shape, f"{right.habit} {right.head}", f"{right.size} {right.tail}",
            f"{left.shape} {right.shape}", f"{left.tail} {right.text}", f"{last} {left.habit} {right.habit}",
            l2.text, f"{l2.shape} {g2}", f"{l2.text} {left.shape}", f"{l2.shape} {left.shape}", f"{l2.habit} {l2.tail}",
            f"{lang} {g2} {left.shape}", f"{g2} {left.label} {l2.stops} {l2.tail[-1:]} {gap}",
            l3.text, f"{l3.shape} {g3}", l4.shape,
            r2.text, f"{next_gap} {r2.shape}", f"{right.shape} {r2.shape}", f"{r2.habit} {r2.head}",
            f"{lang} {gap} {last} {right.label} {next_gap} {r2.head}", f"{last_gap} {r3.shape}", r3.text,
        ]  # fmt: skip

    def _of_lines(self, i: int, lang: str) -> list[str]:
        """Headings are short lines, and a line that was wrapped has no room for the next word."""
        number, gap, words = bisect(self.line_ends, i - 1), self.gaps[i], self.words
        above, line, below = self.lines[number - 1 : number + 2]
        ahead = line if i < line.last else below
        width, wrapped = self._layout(number)
        reach = self.ends[i] - self.starts[line.first]
        used = reach + self.ends[i + 1] - self.starts[i + 1]
        fill = bisect((0.3, 0.6, 0.8, 0.9, 0.97), used / width) if i == line.last else "-"
        opener, last = words[line.first], words[i].tail[-1]
        before, after = bisect(_LENGTHS, reach), bisect(_LENGTHS, self.ends[ahead.last] - self.starts[i + 1])
        return [
            f"{gap} {before}", f"{gap} {after}", f"{fill} {wrapped}", f"{fill} {last} {words[i + 1].head[0]}",
            f"{gap} {bisect(_LENGTHS, width)} {wrapped}", f"{gap} {opener.shape}",
            f"{opener.text} {min(i - line.first, 4)}", f"{lang} {gap} {opener.label} {words[i + 1].label} {last}",
            f"{gap} {words[above.last].tail[-1:]} {self.gaps[above.last]} {opener.head[0]}",
            f"{gap} {bisect(_LENGTHS, above.length)} {words[above.first].label}",
            f"{gap} {words[ahead.last].tail[-1:]} {self.gaps[ahead.last]} {words[ahead.last + 1].head[:1]}",
            f"{gap} {self._plain_words(line.first, i)} {self._plain_words(i + 1, ahead.last)}",
        ]  # fmt: skip

    def _of_sentences(self, i: int, lang: str) -> list[str]:
        """What lies between this gap and the stops on either side: prose, a citation, a quotation."""
        words, text, end, gap = self.words, self.text, self.ends[i], self.gaps[i]
        before, after = self.stops[bisect(self.stops, i - 1) - 1], self.stops[bisect(self.stops, i)]
        near, far = max(end - 300, 0), end + 300
        bracketed = text.rfind("(", near, end) > text.rfind(")", near, end)
        closing = 0 <= text.find(")", end, far) < text.find("(", end, far) % (far + 1)
        quoted = max(text.rfind("“", near, end), text.rfind("«", near, end)) > max(
            text.rfind("”", near, end), text.rfind("»", near, end)
        )
        double_spaced = text.find(".  ", near, end - 1) >= 0, text.find(".  ", end, far) >= 0
        last = words[i].tail[-1]
        return [
            f"{bracketed} {closing} {last}", f"{lang} {quoted} {last}", f"{gap} {sum(double_spaced)} {last}",
            f"{bisect(_COUNTS, i - before)} {self._plain_words(before + 1, i)}",
            f"{bisect(_COUNTS, after - i)} {self._plain_words(i + 1, after)}",
            words[before].shape, words[before + 1].text, words[after].shape, f"{words[after + 1].head} {words[after].habit}",
        ]  # fmt: skip

    def _plain_words(self, first: int, last: int) -> int:
        return bisect((1, 2, 5), self.plain[last + 1] - self.plain[first])

    def _layout(self, number: int) -> tuple[int, int]:
        """How wide the lines around this one are, and how many of them break in mid-sentence."""
        if number not in self._layouts:
            lines = self.lines[max(number - 6, 0) : number + 7]
            wrapped = sum(self.words[line.first].plain and not self.words[line.first].label for line in lines)
            self._layouts[number] = min(max(line.length for line in lines), 300), bisect((1, 2, 4), wrapped)
        return self._layouts[number]
