"""From what a user asks for to a job's steps. What is sure to fail is refused here, at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from sqlalchemy import Connection

from ..services.coherence import genre
from ..services.coherence.settings import CANNOT_CHECK, RankerSettings
from ..services.errors import InputError, PotkaError, SetupError
from ..services.generation.house.rules import read
from ..services.generation.settings import Decoding, GeneratorSettings
from ..services.jobs.work import Step
from ..services.languages.codes import language_code, same_language
from ..services.models.base import Settings
from ..services.models.kinds import GENERATOR, KINDS, RANKER
from ..services.parsing import parsers
from ..services.parsing.parse import ParserSpec
from ..services.readers.series.conform import require
from ..services.store import collections, items, models
from ..services.store.collections import Collection
from ..services.store.items import Form
from ..services.store.models import Version
from .runtime import Plan
from .stages import with_needs
lazy from ..services.evaluation.experiments import EXPERIMENTS
lazy from ..services.generation.house.validation import validate

FEWEST_ITEMS = 5


def own_form(db: Connection, collection: Collection) -> tuple[Form, list[str]]:
    """A corpus keeps the parser that its first job resolved, unless that has been replaced."""
    kept = collection.parser
    if kept is None:
        return Form(columns=collection.columns), []
    parser = _resolve(kept, collection)
    collections.change(db, collection.id, parser=parser.plain())
    if not kept.checksum or kept.identity() == parser.identity():
        return Form(parser=parser), []
    return Form(parser=parser), [f"The {parser.name} parser has changed, so texts are parsed anew."]


def form_for(db: Connection, version: Version, collection: Collection) -> tuple[Form, list[str]]:
    """How a model reads a collection: through its own parser or column types, where it can."""
    learned, own = version.parser, collection.parser
    if learned is None or own is None:
        require(collection.columns, version.columns)
        return own_form(db, collection)
    if not same_language(version.language, collection.language):
        raise InputError(
            f"{version} learned {version.language!r}, and {collection.name} is in "
            f"{collection.language!r}. Train a ranker on that language."
        )
    was = f"{version} learned from the parses of {learned.name}"
    if learned.name == "conllu" and own.name == "lexical":
        raise InputError(
            f"{was}, and the lexical parser of {collection.name} finds no roles or tags. Train on "
            f"raw text, or: potka parse {collection.name} --parser stanza"
        )
    # The lexical parser's checksum does not cover its language's code, which picks the lemmas.
    alike = learned.name == own.name and (own.name != "lexical" or learned.language == own.language)
    if (alike and (own.checksum or own.model)) or learned.name == "conllu":
        form, notes = own_form(db, collection)
    else:
        lines = own.sentence_per_line or own.name == "conllu"
        form = Form(parser=_resolve(learned.but(sentence_per_line=lines), collection))
        notes = [f"{was}, so that parses {collection.name} here, not {own.name}."]
        notes = notes if learned.name != own.name else []
    if (form.spec.name, form.spec.checksum) != (learned.name, learned.checksum):
        other = "another release of it" if form.spec.name == learned.name else form.spec.name
        notes.append(f"{was}, and {collection.name} is parsed by {other}. Scores may suffer.")
    return form, notes


def set_parser(db: Connection, corpus: Collection, **changes: Any) -> Collection:
    """Give a corpus another parser. Its old parses stay, for the models that learned from them."""
    assert corpus.parser is not None
    kept = corpus.parser
    if changes.get("name", kept.name) != kept.name:
        if changes["name"] == "conllu" and not items.all_annotated(db, corpus.snapshot):
            raise InputError(f"{corpus.name} holds raw text, not CoNLL-U.")
        lines = kept.sentence_per_line or kept.name == "conllu"
        kept = ParserSpec(name=changes["name"], language=kept.language, sentence_per_line=lines)
    asked = kept.but(**changes, checksum="")
    parser = _resolve(asked, corpus, changes.get("precision"))
    collections.change(db, corpus.id, parser=parser.plain())
    return replace(corpus, parser=parser)


def prepare(db: Connection, stage: str, collection: Collection, settings: Settings | None) -> Plan:
    """parse, grid or cluster: a stage that involves no model."""
    form, notes = own_form(db, collection)
    step = Step(stage, collection.snapshot, form, settings.plain() if settings else {})
    if stage == "parse":
        steps = parsing(db, collection, form)
    else:
        steps = with_needs(replace(step, stage="assign") if stage == "cluster" else step)
    return Plan(f"{stage} {collection.name}", steps, notes)


def parsing(db: Connection, corpus: Collection, form: Form) -> list[Step]:
    """The steps that parse a corpus, and renew any grids that its new parses would hide."""
    parse = Step("parse", corpus.snapshot, form)
    grids = collections.outdated_grid_settings(db, corpus.id, form.parser_id)
    return [parse] if grids is None else [parse, replace(parse, stage="grid", settings=grids)]


def parse_one(db: Connection, corpus: Collection, version: Version, item: UUID) -> Plan:
    form, notes = form_for(db, version, corpus)
    step = Step("parse", corpus.snapshot, form, options={"only": [str(item)]})
    return Plan(f"parse one document of {corpus.name}", [step], notes)


def fit(db: Connection, collection: Collection, name: str, settings: Settings) -> Plan:
    kind = KINDS[collection.kind]
    models.check_free(db, name, kind)
    form, notes = own_form(db, collection)
    if not (isinstance(settings, GeneratorSettings) and read(settings.rules).sentences):
        _require_enough(db, collection, form, settings)
    step = Step(
        kind.fit_stage, collection.snapshot, form, _plain(settings, collection), {"model": name}
    )
    return Plan(f"{kind.fit_stage} {name} on {collection.name}", with_needs(step), notes)


def with_rules(
    db: Connection, dataset: Collection, name: str, settings: GeneratorSettings, file: str
) -> GeneratorSettings:
    """With the champion's house rules, unless it has its own. Their mistakes are refused."""
    if settings.rules is None and (champion := models.champion_named(db, name)):
        settings = settings.but(rules=champion.settings.get("rules"))
        file = f"the rules of {champion}"
    if read(settings.rules, file) == read(None):
        return settings.but(rules=None)
    validate(settings, dataset.columns, file)
    return settings


def check(
    db: Connection, collection: Collection, version: Version, only: UUID | None = None
) -> Plan:
    """Of a whole collection, or `only` of one document."""
    form, notes = form_for(db, version, collection)
    options = {"only": [str(only)]} if only else {}
    steps = [Step("check", collection.snapshot, form, version.settings, options, version.id)]
    if version.kind is RANKER:
        if "findings" not in RankerSettings.model_validate(version.settings).active_groups:
            raise InputError(f"{version} {CANNOT_CHECK}: potka train CORPUS --name {version.model}")
        steps[:0] = (
            parse_one(db, collection, version, only).steps
            if only
            else parsing(db, collection, form)
        )
        notes += _cautions(db, collection, version)
    elif not items.count_usable(db, collection.snapshot, form, 1):
        raise InputError(f"{collection.name} has no texts to check. Add them with --texts.")
    return Plan(f"check {collection.name} with {version}", steps, notes)


def apply(
    db: Connection, collection: Collection, version: Version, decoding: Decoding | None = None
) -> Plan:
    form, notes = form_for(db, version, collection)
    settings = version.settings
    if version.kind is GENERATOR:
        settings = (decoding or Decoding()).plain()
        _require_decoder(version.settings, settings)
        if "thresholds" not in version.settings and version.settings["method"] == "conditioned":
            notes.append(f"{version} was learned by Potka 0.1. Induce it again, for truer drafts.")
    else:
        notes += _cautions(db, collection, version)
    step = Step(version.kind.apply_stage, collection.snapshot, form, settings, {}, version.id)
    return Plan(f"{step.stage} {collection.name} with {version}", with_needs(step), notes)


def evaluate_version(
    db: Connection, collection: Collection, version: Version, baselines: bool, decoding: Decoding
) -> Plan:
    form, notes = form_for(db, version, collection)
    if baselines and version.snapshot is None:
        raise InputError(f"{version} was imported, so baselines cannot learn from what it did.")
    if version.kind is GENERATOR and not items.count_usable(db, collection.snapshot, form, 1):
        raise InputError(f"{collection.name} has no texts to compare with. Add them with --texts.")
    _require_decoder(version.settings, decoding.plain())
    options = {"baselines": baselines, "decoding": decoding.plain()}
    step = Step("split", collection.snapshot, form, {}, options, version.id)
    return _evaluation(db, f"evaluate {version} on {collection.name}", step, [collection], notes)


def evaluate_folds(
    db: Connection, collection: Collection, settings: Settings, options: Mapping[str, Any]
) -> Plan:
    """`options` are the name of the `system`, the `folds`, `baselines` and the `decoding`."""
    form, notes = own_form(db, collection)
    _require_enough(db, collection, form, settings, max(options["folds"], 2 * FEWEST_ITEMS))
    _require_decoder(settings.plain(), options["decoding"])
    step = Step("split", collection.snapshot, form, _plain(settings, collection), options)
    title = f"evaluate {options['system']} on {collection.name}, {options['folds']} folds"
    plan = _evaluation(db, title, step, [collection], notes)
    if collection.kind == "dataset":
        return replace(plan, steps=[*with_needs(replace(step, stage="assign")), *plan.steps])
    return plan


def experiment(
    db: Connection, name: str, corpora: Sequence[Collection], settings: Settings
) -> Plan:
    if name not in EXPERIMENTS:
        raise InputError(f"There is no experiment {name!r}. Choose from {', '.join(EXPERIMENTS)}.")
    if (name == "domain") != (len({corpus.id for corpus in corpora}) > 1):
        raise InputError("The domain experiment takes two corpora or more, and the others one.")
    forms = [own_form(db, corpus)[0] for corpus in corpora]
    if len({form.parser_id for form in forms}) > 1:
        raise InputError("The corpora of an experiment need one language and one parser.")
    for corpus in corpora:
        _require_enough(db, corpus, forms[0], settings, 2 * FEWEST_ITEMS)
    options = {"experiment": name, "corpora": [(c.name, c.snapshot) for c in corpora]}
    step = Step("split", corpora[0].snapshot, forms[0], settings.plain(), options)
    title = f"experiment {name} on {', '.join(corpus.name for corpus in corpora)}"
    return _evaluation(db, title, step, corpora, [])


def _cautions(db: Connection, corpus: Collection, ranker: Version) -> Iterator[str]:
    """How the corpus stands to the ranker's training texts, if that skews its results."""
    learned = models.training_items(db, ranker)
    if seen := items.count_among(db, corpus.snapshot, learned):
        yield (
            f"{ranker} learned from {seen:,} of these documents, and they score far too high. "
            "To find bad text, train on good text and rank the rest."
        )
    ours, theirs = (
        items.load_openings(db, ids, genre.CHARACTERS)
        for ids in (sorted(learned)[: genre.SAMPLE], items.first(db, corpus.snapshot, genre.SAMPLE))
    )
    if genre.distance(ours, theirs) > genre.UNLIKE:
        yield (
            f"{corpus.name} is unlike the texts that {ranker} learned from, so even its good texts "
            "may score low and have findings. If you can, train on good text of its own kind."
        )


def _plain(settings: Settings, collection: Collection) -> dict[str, Any]:
    """A generator learns its dataset's language, unless it is told another."""
    if isinstance(settings, GeneratorSettings):
        settings = settings.but(language=language_code(settings.language or collection.language))
    return settings.plain()


def _evaluation(
    db: Connection, title: str, split: Step, on: Sequence[Collection], notes: list[str]
) -> Plan:
    split = replace(split, options={**split.options, "title": title})
    parses = [
        step for c in on if c.kind == RANKER.collection for step in parsing(db, c, split.form)
    ]
    rest = [replace(split, stage=stage) for stage in ("evaluate", "summarise")]
    return Plan(title, [*parses, split, *rest], notes)


def _resolve(spec: ParserSpec, corpus: Collection, precision: str | None = None) -> ParserSpec:
    """What a spec means here. One that is pinned may name files that only the workers have."""
    pinned = bool(spec.checksum)
    try:
        if pinned:
            return parsers.renewed(spec)
        return parsers.resolve(
            spec.name, spec.language, spec.model, spec.sentence_per_line, precision=precision
        )
    except PotkaError as error:
        if pinned and isinstance(error, SetupError):
            return spec.but(revision=parsers.REVISION)
        raise type(error)(str(error).replace("CORPUS", corpus.name)) from None


def _require_decoder(settings: Mapping[str, Any], decoding: Mapping[str, Any]) -> None:
    if decoding["decoder"]:
        GeneratorSettings.model_validate(settings).decoder(decoding["decoder"])


def _require_enough(
    db: Connection, collection: Collection, form: Form, settings: Any, fewest: int = FEWEST_ITEMS
) -> None:
    rated = bool(getattr(settings, "from_ratings", False))
    found = items.count_usable(db, collection.snapshot, form, fewest, rated)
    if found < fewest:
        what = "documents of two sentences or more" if form.parser else "series with a text"
        raise InputError(
            f"This takes at least {fewest} {'rated ' * rated}{what}, and {collection.name} has "
            f"{found}. Add more: potka {collection.kind} add {collection.name} ..."
        )
