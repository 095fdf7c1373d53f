"""Recognises a column of span labels, and spells its labels in one way."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

_LABEL = re.compile(r"O|[BIESLUM](-\S.*)?", re.IGNORECASE)
_PREFIXED = re.compile(r"[BIESLUM][-_–—].+", re.IGNORECASE)
_NOT_QUITE_O = ("", "0", "_", "-")


class BadLabel(ValueError):
    def __init__(self, label: str, fault: str) -> None:
        super().__init__(f"the label {label!r} {fault}")
        self.label = label


def is_label(cell: str) -> bool:
    return _LABEL.fullmatch(cell) is not None


def is_label_list(cell: str) -> bool:
    """As in B-PER O O, or ['B-PER', 'O', 'O']."""
    items = re.findall(r"""[^\s,'"\[\]]+""", cell)
    return len(items) > 1 and all(map(is_label, items))


def has_prefixes(cells: Collection[str]) -> bool:
    return any(map(_PREFIXED.fullmatch, cells))


def holds_spans(cells: Sequence[str]) -> bool:
    """Whether most cells are labels. A lone B or S counts only if all are: tag sets have them."""
    counts = Counter(filter(None, cells))
    outside = ("O", "o", *(_NOT_QUITE_O if any(cell[:2] == "B-" for cell in counts) else ()))
    sure = sum(n for cell, n in counts.items() if cell in outside or _PREFIXED.fullmatch(cell))
    return bool(counts) and (2 * sure >= counts.total() or all(map(is_label, counts)))


def lacks_prefixes(labels: Collection[str]) -> bool:
    """Whether these are bare kinds, as in PER PER O."""
    return not has_prefixes(labels) and not all(map(is_label, labels))


def spellings(labels: Collection[str]) -> dict[str, str]:
    """The standard form of each label: b-np is B-NP, and PER among bare kinds is I-PER."""
    bare = lacks_prefixes(labels)
    standard = {label: _standard(label, bare) for label in labels}
    kinds = Counter(kind.upper() for kind in {label[2:] for label in standard.values()})
    return {
        old: new.upper() if kinds[new[2:].upper()] > 1 else new for old, new in standard.items()
    }


def _standard(label: str, bare: bool) -> str:
    if label in _NOT_QUITE_O:
        raise BadLabel(label, "says nothing. Write the letter O for a word outside every span")
    if not is_label(label) and (backwards := re.fullmatch(r"(.{2,})[-_]([BI])", label)):
        raise BadLabel(label, f"is backwards. Write '{backwards[2]}-{backwards[1]}'")
    if bare and label not in ("O", "o"):
        return f"I-{label}"
    if is_label(label):
        return label.upper() if label[0].islower() else label
    if _PREFIXED.fullmatch(label):
        raise BadLabel(label, f"needs a hyphen. Write '{label[0]}-{label[2:].strip()}'")
    raise BadLabel(label, f"has no B- or I- prefix. Write 'B-{label}' or 'I-{label}'")


def scheme_of(pairs: Counter[tuple[str, str]]) -> str:
    """From how often each label follows each other one. A sentence starts after an O."""
    prefixes = {label[0] for _, label in pairs}
    for scheme, marks in (("BMES", "M"), ("BILOU", "LU"), ("IOBES", "ES")):
        if prefixes.intersection(marks):
            return scheme
    openers: Counter[str] = Counter()
    for (previous, label), count in pairs.items():
        if not may_continue(previous, label):
            openers[label[0]] += count
    return "IOB1" if openers["I"] > openers["B"] else "IOB2"


def may_continue(previous: str, label: str) -> bool:
    return previous[0] in "BIM" and previous[2:] == label[2:]


def is_stray(previous: str, label: str) -> bool:
    """Whether `label` claims to continue a span that is not open."""
    return label[0] in "IMEL" and not may_continue(previous, label)
