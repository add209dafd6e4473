"""What a thesaurus such as EuroVoc says about labels."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thesaurus:
    names: dict[str, dict[str, str]]  # by label, then by language
    roots: dict[str, list[str]]  # by label: the tops of its chains of broader terms

    def name(self, label: str, lang: str) -> str:
        names = self.names.get(label, {})
        return names.get(lang) or names.get("en", "")

    def roots_of(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        """A label that the thesaurus lacks is its own root."""
        return tuple(sorted({root for label in labels for root in self.roots.get(label) or [label]}))
