"""Boilerplate detection: tell a page's article from the rest by tags, roles, classes and links."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

lazy from selectolax.lexbor import LexborNode

from ...parsing.parse import RUNNING_TEXT, BlockKind
from .text_blocks import TextBlock

WRAPPER_SHARE = 0.6
"""An element with this share of a page's text wraps the article, whatever its class is called."""
SURE_SHARE = 0.95
"""The same for elements that are seldom misnamed. One exceeds it only if it was left unclosed."""
LEAST_SHARE = 0.05
"""A boilerplate class is disregarded if the remaining text is less than this share of its own."""
LINK_SHARE = 0.7
"""A block with this share of its text in links, and no full stop, is navigation."""
RIVAL_SHARE = 1 / 3
"""A second `article` with this share of the largest one's size is content, and not a teaser."""

RegionKind = BlockKind | Literal["article", "body", "header", "hidden"]
"""A `body` is named as the text of an article, which may have a headline and a lead above it."""


def _named(kinds: dict[RegionKind, str]) -> dict[str, RegionKind]:
    return {name: kind for kind, names in kinds.items() for name in names.split()}


_BY_TAG_OR_ROLE = _named({
    "article": "article main",
    "header": "header banner",
    "navigation": "nav aside footer menu dialog navigation complementary contentinfo search "
    "alertdialog doc-toc",
    "caption": "figcaption caption",
    "byline": "address",
    "footnote": "doc-footnote doc-endnotes",
})  # fmt: skip
_BY_CLASS = _named({
    "navigation": "nav navbar navigation menu breadcrumb breadcrumbs sidebar footer masthead toc "
    "pagination share sharing social related recommended promo newsletter subscribe cookie "
    "cookies consent ad ads advert advertisement tags comments comment teaser copyright",
    "caption": "caption credit pullquote",
    "byline": "byline author authors",
    "date": "date dateline timestamp",
    "footnote": "footnote footnotes references",
})  # fmt: skip
_BODY = re.compile(r"(?:article|entry|post|story)[-_]*(?:body|content|text)", re.IGNORECASE)
_CONTENT = frozenset({"article", "content", "hentry", "main", "post", "story"})
"""An element with such a class or id is the article, if the headline is in it."""
# A class such as "has-sidebar" or "category-social" says nothing of what the element is.
_QUALIFIERS = frozenset({"has", "with", "no", "is", "tag", "category"})
_CLASS_WORD = re.compile(r"[A-Z]?[a-z]+")
_HIDING = re.compile(r"display\s*:\s*none", re.IGNORECASE)


@dataclass(eq=False, slots=True)
class Region:
    """An element whose tag, role or class indicates the kind of the text within it."""

    kind: RegionKind
    is_sure: bool
    """Whether the evidence is reliable, as a tag or a role is, unlike most class names."""
    name: str = ""
    """The word of its class or id that gives the kind. Empty if its tag or role does."""
    has_headline: bool = False


class TextRun(NamedTuple):
    """The text between the edges of block elements."""

    kind: BlockKind
    text: str
    link_share: float
    regions: tuple[Region, ...]
    """The enclosing regions, from the outermost."""
    mark: str = ""
    """The bullet or number of a list item."""


def is_hidden(node: LexborNode) -> bool:
    """Whether an element has the `hidden` attribute or the style `display: none`."""
    return "hidden" in node.attrs or bool(_HIDING.search(node.attrs.get("style") or ""))


def region_of(node: LexborNode) -> Region | None:
    """The region that an element opens, or None if it indicates nothing."""
    if is_hidden(node):
        return Region("hidden", is_sure=False)
    named = _BY_TAG_OR_ROLE.get(node.attrs.get("role") or "") or _BY_TAG_OR_ROLE.get(node.tag or "")
    if named:
        return Region(named, is_sure=True)
    names = [*(node.attrs.get("class") or "").split(), node.id or ""]
    if any(map(_BODY.fullmatch, [*names, node.attrs.get("itemprop") or ""])):
        return Region("body", is_sure=False)
    for word in _class_words(node):
        if kind := _BY_CLASS.get(word):
            return Region(kind, is_sure=word.startswith("comment"), name=word)
    if name := next(filter(_CONTENT.__contains__, names), None):
        return Region("article", is_sure=False, name=name)
    # A figure may also hold a quotation or a table.
    if node.tag == "figure" and node.css_first("img") and not node.css_first("blockquote, table"):
        return Region("caption", is_sure=False)
    return Region("navigation", is_sure=False) if node.tag == "form" else None


def _class_words(node: LexborNode) -> list[str]:
    """The first and last word of each class. An id counts whole, as it may be a section's title."""
    found = [node.id or ""] if node.tag in ("div", "ul") else []
    for name in (node.attrs.get("class") or "").split():
        words = [word.lower() for word in _CLASS_WORD.findall(name)]
        if words and _QUALIFIERS.isdisjoint(words):
            found += [words[-1], words[0]]
    return found


def classify(runs: list[TextRun]) -> list[TextBlock]:
    """The visible runs as blocks. Running text outside the article becomes navigation."""
    sizes, total = _sizes(runs)
    wrappers = _wrappers(runs, sizes, total)
    seen = _with_kinds(runs, wrappers)
    largest = _largest_class(sizes)
    if _sizes(_running(seen))[1] < LEAST_SHARE * sum(sizes[region] for region in largest):
        seen = _with_kinds(runs, wrappers | largest)
    article = _article(_running(seen))
    return [
        TextBlock("navigation", run.text)
        if article and run.kind in RUNNING_TEXT and article not in run.regions
        else TextBlock(run.kind, run.mark + run.text if run.kind == "list item" else run.text)
        for run in seen
    ]


def _running(runs: list[TextRun]) -> list[TextRun]:
    return [run for run in runs if run.kind in RUNNING_TEXT]


def _wrappers(runs: list[TextRun], sizes: dict[Region, float], total: float) -> set[Region]:
    """The regions that hold the article, whatever they are called."""
    bodies = (region for region in sizes if region.kind == "body")
    body = max(bodies, key=sizes.__getitem__, default=None)
    within = next((run.regions for run in runs if body in run.regions), ())
    around = within[: within.index(body)] if body else ()
    return {
        region
        for region, size in sizes.items()
        if size > total * (SURE_SHARE if region.is_sure else WRAPPER_SHARE)
        or (region.has_headline and region.kind != "hidden" and (region.name or not region.is_sure))
        or (region in around and region.name and not region.is_sure)
    }


def _largest_class(sizes: dict[Region, float]) -> set[Region]:
    """The regions of the class name that keeps the most text from being running text."""
    by_name: dict[str, set[Region]] = defaultdict(set)
    for region in sizes:
        if region.name and region.kind != "article" and not region.is_sure:
            by_name[region.name].add(region)
    return max(
        by_name.values(),
        key=lambda regions: sum(sizes[region] for region in regions),
        default=set(),
    )


def _with_kinds(runs: list[TextRun], wrappers: set[Region]) -> list[TextRun]:
    """The runs that are not hidden, each with the kind that its other regions give it."""
    return [
        run._replace(kind=kind)
        for run in runs
        if (kind := _kind(run, [region for region in run.regions if region not in wrappers]))
    ]


def _sizes(runs: list[TextRun]) -> tuple[dict[Region, float], float]:
    """The number of characters outside links, for each region and in total."""
    sizes: dict[Region, float] = defaultdict(float)
    total = 0.0
    for run in runs:
        size = len(run.text) * (1 - run.link_share)
        total += size
        for region in run.regions:
            sizes[region] += size
    return sizes, total


def _kind(run: TextRun, regions: list[Region]) -> BlockKind | None:
    """The kind that a run's outermost deciding region gives it, or None if it is hidden."""
    if any(region.kind == "hidden" for region in regions):
        return None
    in_article = any(region.kind == "article" and region.is_sure for region in run.regions)
    for region in regions:
        if region.kind == "header":
            if not in_article and not region.has_headline:
                return "navigation"
        elif region.kind not in ("article", "body", "hidden"):
            return region.kind
    is_menu = run.link_share > LINK_SHARE and not run.text.endswith(".")
    is_menu |= run.kind == "list item" and run.link_share == 1
    return "navigation" if is_menu and run.kind in RUNNING_TEXT else run.kind


def _article(running: list[TextRun]) -> Region | None:
    """The smallest article that holds most of the running text, unless another is also large."""
    sizes, total = _sizes(running)
    articles = {region: size for region, size in sizes.items() if region.kind == "article"}
    large = [region for region, size in articles.items() if size > WRAPPER_SHARE * total]
    candidates = [region for region in large if region.is_sure or region.has_headline]
    for region in sorted(candidates, key=articles.__getitem__):
        others, _ = _sizes([run for run in running if region not in run.regions])
        rivals = (
            size for other, size in others.items() if other in articles and other not in large
        )
        if max(rivals, default=0) < RIVAL_SHARE * articles[region]:
            return region
    return None
