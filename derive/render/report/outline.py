"""Grow the tree of a report from a flat run of words, formulas and displays."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from operator import attrgetter

from derive.notes import Block, Note
from derive.notes.model import Piece
from derive.notes.source import Source
from derive.render.report.markup import INLINE, Span, find_spans
from derive.render.report.model import Check, Element, Formula, Node, Remarks

MAX_DEPTH = 16

Wrapper = tuple[Hashable, str, str]  # what tells it from its like, its tag and its label
_CELLS = ("td", "th")


class Outline:
    """Each node is put inside the elements that surround its place in the source."""

    def __init__(self, note: Note) -> None:
        self.root = Element("main")
        self.theorems: list[Wrapper] = []
        self._paragraph: Wrapper | None = None
        self._open: list[tuple[Wrapper, Element]] = []
        self._unremarked: list[Check] = []
        self._coming = {source: deque(spans) for source, spans in _markup(note)}
        self._entered: dict[Source, list[Span]] = defaultdict(list)

    def add(self, node: Node, source: Source, offset: int) -> None:
        """Add a part of a sentence."""
        spans = self._spans_at(source, offset)
        if isinstance(node, str) and node.isspace() and not self._paragraph:
            return
        self._add_inline(node, spans, source, offset)
        if isinstance(node, Formula):
            self._unremarked += [check for check in node.checks if check.verdict != "given"]

    def add_block(self, node: Node, source: Source, offset: int) -> None:
        """Add what stands between paragraphs."""
        spans = self._spans_at(source, offset)
        self.end_paragraph()
        self._put(node, self._blocks(spans))

    def add_break(self, source: Source, offset: int) -> None:
        """End the paragraph, after any code that closes it."""
        self._spans_at(source, offset)
        self.end_paragraph()

    def end_paragraph(self) -> None:
        self._paragraph = None
        if self._unremarked:
            around = [wrapper for wrapper, _ in self._open]
            tags = [tag for _, tag, _ in around]
            if "table" not in tags:  # they wait until the table is over
                self._put(
                    Remarks(self._unremarked), around[: tags.index("p") if "p" in tags else None]
                )
                self._unremarked = []

    def finish(self) -> list[Node]:
        for source in self._coming:
            self._spans_at(source, len(source.text) + 1)
        self._open.clear()
        self.end_paragraph()
        return self.root.children

    def _spans_at(self, source: Source, offset: int) -> list[Span]:
        """The spans around a place. Code that is passed on the way there is added."""
        coming, entered = self._coming[source], self._entered[source]
        while coming and coming[0].start <= offset:
            span = coming.popleft()
            entered[:] = [outer for outer in entered if outer.end > span.start]
            if span.code is None:
                entered += [span] * (len(entered) < MAX_DEPTH)
            elif span.end <= offset:
                self._add_code(span, entered, source)
        return [span for span in entered if span.start <= offset < span.end]

    def _add_code(self, span: Span, around: list[Span], source: Source) -> None:
        code = Element(span.tag, children=[span.code or ""])
        if span.tag == "pre":
            self.end_paragraph()
            self._put(code, self._blocks(around))
            return
        if self._paragraph and source.text[span.start - 1].isspace():
            self._add_inline(" ", around, source, span.start)
        self._add_inline(code, around, source, span.start)

    def _add_inline(self, node: Node, spans: list[Span], source: Source, offset: int) -> None:
        line = source.region(offset, offset).line
        self._paragraph = self._paragraph or (object(), "p", str(line))
        blocks = self._blocks(spans)
        in_cell = any(tag in _CELLS for _, tag, _ in blocks)
        fonts = {span.tag: (span.start, span.tag, "") for span in spans if span.tag in INLINE}
        self._put(node, [*blocks, *([] if in_cell else [self._paragraph]), *fonts.values()])

    def _blocks(self, spans: Sequence[Span]) -> list[Wrapper]:
        wrappers = [(span, span.tag, span.label) for span in spans if span.tag not in INLINE]
        while wrappers and wrappers[-1][1] in ("table", "tr", "ul", "ol"):  # these hold no text
            wrappers.pop()
        return [*self.theorems[:MAX_DEPTH], *wrappers]

    def _put(self, node: Node, wrappers: Sequence[Wrapper]) -> None:
        kept = 0
        while kept < len(self._open) and self._open[kept][0] in wrappers:
            kept += 1
        del self._open[kept:]
        parent = self._open[-1][1] if self._open else self.root
        for wrapper in wrappers:
            if all(wrapper != other for other, _ in self._open):
                element = Element(*wrapper[1:])
                parent.children.append(element)
                self._open.append((wrapper, element))
                parent = element
        if isinstance(node, str) and parent.children and isinstance(parent.children[-1], str):
            parent.children[-1] += node
        else:
            parent.children.append(node)


def pieces_of(note: Note, block: Block) -> Iterator[Piece]:
    """Where each stretch of a block was written."""
    first = bisect_right(note.pieces, block.start, key=attrgetter("end"))
    last = bisect_left(note.pieces, block.end, key=attrgetter("start"))
    for piece in note.pieces[first:last]:
        start, end = max(piece.start, block.start), min(piece.end, block.end)
        shift = piece.low - piece.start
        typed = piece._replace(low=start + shift, high=end + shift) if piece.typed else piece
        if start < end:
            yield typed._replace(start=start, end=end)


def _markup(note: Note) -> Iterator[tuple[Source, list[Span]]]:
    sources = (piece.source for piece in note.pieces if piece.start < piece.end)
    taken: dict[Source, list[tuple[int, int]]] = {source: [] for source in sources}
    for block in note.blocks:
        if block.kind in ("inline", "display", "begin", "end"):
            for piece in pieces_of(note, block):
                taken[piece.source].append((piece.low, piece.high))
    latex = note.path.lower().endswith(".tex")
    for source, stretches in taken.items():
        yield source, find_spans(source.text, stretches, latex=latex)
