"""Turn a user's request into the steps of a job. A request that must fail is refused here."""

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
from ..services.jobs.payloads import (
    AssignPayload,
    CheckPayload,
    EvaluatePayload,
    ExperimentSplit,
    FoldsSplit,
    GeneratePayload,
    GridPayload,
    ParsePayload,
    RankPayload,
    SplitPayload,
    SummarisePayload,
    VersionSplit,
    fit_payload,
)
from ..services.jobs.steps import Step
from ..services.languages.codes import language_code, same_language
from ..services.models.base import Settings
from ..services.models.kinds import GENERATOR, KINDS, RANKER
from ..services.parsing import parsers
from ..services.parsing.parse import ParserSpec
from ..services.readers.series.conform import require
from ..services.store import collections, items, models, sampling
from ..services.store.collections import Collection
from ..services.store.items import InputSpec
from ..services.store.models import Version
from .runtime import Plan
lazy from ..services.evaluation.experiments import EXPERIMENTS
lazy from ..services.generation.house.validation import validate

MIN_ITEMS = 5


def collection_input(db: Connection, collection: Collection) -> tuple[InputSpec, list[str]]:
    """The parser or columns through which a collection is read, and notes for the user.

    A corpus keeps the parser that its first job resolved, unless that parser has been updated.
    """
    current = collection.parser
    if current is None:
        return InputSpec(columns=collection.columns), []
    parser = _resolve(current, collection)
    collections.change(db, collection.id, parser=parser.plain())
    if not current.checksum or current.identity() == parser.identity():
        return InputSpec(parser=parser), []
    note = f"The {parser.name} parser has changed, so texts are parsed anew."
    return InputSpec(parser=parser), [note]


def model_input(
    db: Connection, version: Version, collection: Collection
) -> tuple[InputSpec, list[str]]:
    """The parser or columns through which a model reads a collection, and notes for the user.

    A ranker uses the parser that it learned from where it can, even if the corpus has another.
    """
    learned, current = version.parser, collection.parser
    if learned is None or current is None:
        require(collection.columns, version.columns)
        return collection_input(db, collection)
    if not same_language(version.language, collection.language):
        raise InputError(
            f"{version} learned {version.language!r}, and {collection.name} is in "
            f"{collection.language!r}. Train a ranker on that language."
        )
    learned_from = f"{version} learned from the parses of {learned.name}"
    if learned.name == "conllu" and current.name == "lexical":
        raise InputError(
            f"{learned_from}, and the lexical parser of {collection.name} finds no roles or tags. "
            f"Train on raw text, or: potka parse {collection.name} --parser stanza"
        )
    # The lexical parser's checksum does not cover its language's code, which picks the lemmas.
    is_same_parser = learned.name == current.name and (
        current.name != "lexical" or learned.language == current.language
    )
    if is_same_parser and current.model and current.package is None:
        # The corpus chooses its own package from the folder that the user named for it.
        current = collection_input(db, collection)[0].parser_spec
        collection = replace(collection, parser=current)
    # A ranker keeps its package of Stanza's models, unless the corpus's has the same files.
    if is_same_parser and current.package != learned.package:
        is_same_parser = current.checksum == learned.checksum
        if parsers.has_package(current, learned.package):
            learned = learned.but(model=current.model)
    if (is_same_parser and (current.checksum or current.model)) or learned.name == "conllu":
        input_spec, notes = collection_input(db, collection)
    else:
        lines = current.sentence_per_line or current.name == "conllu"
        input_spec = InputSpec(parser=_resolve(learned.but(sentence_per_line=lines), collection))
        notes = []
        if learned.name != current.name:
            notes = [f"{learned_from}, so that parses {collection.name} here, not {current.name}."]
        elif current.package and current.package != learned.package:
            notes = [
                f"{version} learned with Stanza's package {learned.package}, so that parses "
                f"{collection.name} here, not {current.package}."
            ]
    parser = input_spec.parser_spec
    if (parser.name, parser.checksum) != (learned.name, learned.checksum):
        other = "another release of it" if parser.name == learned.name else parser.name
        notes.append(
            f"{learned_from}, and {collection.name} is parsed by {other}. Scores may suffer."
        )
    return input_spec, notes


def set_parser(db: Connection, corpus: Collection, **changes: Any) -> Collection:
    """Give a corpus another parser. Its old parses stay, for the models that learned from them."""
    assert corpus.parser is not None
    current = corpus.parser
    if changes.get("name", current.name) != current.name:
        if changes["name"] == "conllu" and not items.all_annotated(db, corpus.snapshot):
            raise InputError(f"{corpus.name} holds raw text, not CoNLL-U.")
        lines = current.sentence_per_line or current.name == "conllu"
        current = ParserSpec.new(
            name=changes["name"], language=current.language, sentence_per_line=lines
        )
    requested = current.but(**changes, checksum="")
    parser = _resolve(requested, corpus, changes.get("precision"))
    collections.change(db, corpus.id, parser=parser.plain())
    return replace(corpus, parser=parser)


def parse(db: Connection, corpus: Collection) -> Plan:
    """Parse a corpus with its own parser."""
    input_spec, notes = collection_input(db, corpus)
    return Plan(f"parse {corpus.name}", parsing(db, corpus, input_spec), notes)


def grid(db: Connection, corpus: Collection, settings: Settings) -> Plan:
    """Build the entity grids of a corpus."""
    input_spec, notes = collection_input(db, corpus)
    step = Step(GridPayload(), corpus.snapshot, input_spec, settings.plain())
    return Plan(f"grid {corpus.name}", step.with_prerequisites(), notes)


def cluster(db: Connection, dataset: Collection, settings: Settings) -> Plan:
    """Cluster the series of a dataset."""
    input_spec, notes = collection_input(db, dataset)
    step = Step(AssignPayload(), dataset.snapshot, input_spec, settings.plain())
    return Plan(f"cluster {dataset.name}", step.with_prerequisites(), notes)


def parsing(db: Connection, corpus: Collection, input_spec: InputSpec) -> list[Step]:
    """The steps that parse a corpus, and that rebuild its grids if its parser has changed."""
    steps: list[Step] = [Step(ParsePayload(), corpus.snapshot, input_spec)]
    grid_settings = collections.outdated_grid_settings(db, corpus.id, input_spec.parser_id)
    if grid_settings is not None:
        steps.append(Step(GridPayload(), corpus.snapshot, input_spec, grid_settings))
    return steps


def parse_one(db: Connection, corpus: Collection, version: Version, item: UUID) -> Plan:
    """Parse one document, as a ranker needs it."""
    input_spec, notes = model_input(db, version, corpus)
    step = Step(ParsePayload(only=(item,)), corpus.snapshot, input_spec)
    return Plan(f"parse one document of {corpus.name}", [step], notes)


def fit(db: Connection, collection: Collection, name: str, settings: Settings) -> Plan:
    """Train a ranker on a corpus, or induce a generator from a dataset."""
    kind = KINDS[collection.kind]
    models.check_free(db, name, kind)
    input_spec, notes = collection_input(db, collection)
    if not (isinstance(settings, GeneratorSettings) and read(settings.rules).sentences):
        _require_enough(db, collection, input_spec, settings)
    payload = fit_payload(kind.fit_stage, name)
    step = Step(payload, collection.snapshot, input_spec, _stored_settings(settings, collection))
    return Plan(f"{step.stage} {name} on {collection.name}", step.with_prerequisites(), notes)


def with_rules(
    db: Connection, dataset: Collection, name: str, settings: GeneratorSettings, file: str
) -> GeneratorSettings:
    """The settings with validated house rules: their own, or else the champion's."""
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
    """Check a whole collection, or `only` one document."""
    input_spec, notes = model_input(db, version, collection)
    payload = CheckPayload(only=(only,) if only else ())
    steps: list[Step] = [
        Step(payload, collection.snapshot, input_spec, version.settings, version.id)
    ]
    if version.kind is RANKER:
        if "findings" not in RankerSettings.model_validate(version.settings).active_groups:
            raise InputError(f"{version} {CANNOT_CHECK}: potka train CORPUS --name {version.model}")
        steps[:0] = (
            parse_one(db, collection, version, only).steps
            if only
            else parsing(db, collection, input_spec)
        )
        notes += _warnings(db, collection, version)
    elif not items.count_usable(db, collection.snapshot, input_spec, 1):
        raise InputError(f"{collection.name} has no texts to check. Add them with --texts.")
    return Plan(f"check {collection.name} with {version}", steps, notes)


def apply(
    db: Connection, collection: Collection, version: Version, decoding: Decoding | None = None
) -> Plan:
    """Rank a corpus, or generate drafts for a dataset."""
    input_spec, notes = model_input(db, version, collection)
    settings = version.settings
    if version.kind is GENERATOR:
        settings = (decoding or Decoding()).plain()
        _require_decoder(version.settings, decoding or Decoding())
        if "thresholds" not in version.settings and version.settings["method"] == "conditioned":
            notes.append(f"{version} was learned by Potka 0.1. Induce it again, for truer drafts.")
    else:
        notes += _warnings(db, collection, version)
    payload = GeneratePayload() if version.kind is GENERATOR else RankPayload()
    step = Step(payload, collection.snapshot, input_spec, settings, version.id)
    return Plan(f"{step.stage} {collection.name} with {version}", step.with_prerequisites(), notes)


def evaluate_version(
    db: Connection, collection: Collection, version: Version, baselines: bool, decoding: Decoding
) -> Plan:
    """Measure a stored version on the items of a collection that it did not learn from."""
    input_spec, notes = model_input(db, version, collection)
    if baselines and version.snapshot is None:
        raise InputError(f"{version} was imported, so baselines cannot learn from what it did.")
    if version.kind is GENERATOR and not items.count_usable(db, collection.snapshot, input_spec, 1):
        raise InputError(f"{collection.name} has no texts to compare with. Add them with --texts.")
    _require_decoder(version.settings, decoding)
    payload = VersionSplit(f"evaluate {version} on {collection.name}", baselines, decoding)
    step = Step(payload, collection.snapshot, input_spec, version_id=version.id)
    return _evaluation(db, step, [collection], notes)


def evaluate_folds(
    db: Connection,
    collection: Collection,
    settings: Settings,
    *,
    system: str,
    folds: int,
    baselines: bool,
    decoding: Decoding,
) -> Plan:
    """Cross-validate settings, which appear in the results under the name `system`."""
    input_spec, notes = collection_input(db, collection)
    _require_enough(db, collection, input_spec, settings, max(folds, 2 * MIN_ITEMS))
    _require_decoder(settings.plain(), decoding)
    title = f"evaluate {system} on {collection.name}, {folds} folds"
    payload = FoldsSplit(title, system, folds, baselines, decoding)
    step = Step(payload, collection.snapshot, input_spec, _stored_settings(settings, collection))
    plan = _evaluation(db, step, [collection], notes)
    if collection.kind == "dataset":
        # The figures by cluster need a clustering of the whole dataset.
        clustering = step.with_payload(AssignPayload()).with_prerequisites()
        return replace(plan, steps=[*clustering, *plan.steps])
    return plan


def experiment(
    db: Connection, name: str, corpora: Sequence[Collection], settings: Settings
) -> Plan:
    """Run one of the published experiments on one or more corpora."""
    if name not in EXPERIMENTS:
        raise InputError(f"There is no experiment {name!r}. Choose from {', '.join(EXPERIMENTS)}.")
    if (name == "domain") != (len({corpus.id for corpus in corpora}) > 1):
        raise InputError("The domain experiment takes two corpora or more, and the others one.")
    specs = [collection_input(db, corpus)[0] for corpus in corpora]
    if len({spec.parser_id for spec in specs}) > 1:
        raise InputError("The corpora of an experiment need one language and one parser.")
    for corpus in corpora:
        _require_enough(db, corpus, specs[0], settings, 2 * MIN_ITEMS)
    title = f"experiment {name} on {', '.join(corpus.name for corpus in corpora)}"
    payload = ExperimentSplit(title, name, tuple((c.name, c.snapshot) for c in corpora))
    step = Step(payload, corpora[0].snapshot, specs[0], settings.plain())
    return _evaluation(db, step, corpora, [])


def _warnings(db: Connection, corpus: Collection, ranker: Version) -> Iterator[str]:
    """Warnings for a corpus that overlaps a ranker's training texts, or is of another genre."""
    learned = models.training_items(db, ranker)
    if seen := items.count_among(db, corpus.snapshot, learned):
        yield (
            f"{ranker} learned from {seen:,} of these documents, and they score far too high. "
            "To find bad text, train on good text and rank the rest."
        )
    training_texts, corpus_texts = (
        items.load_openings(db, ids, genre.CHARACTERS)
        for ids in (
            sorted(learned)[: genre.SAMPLE],
            sampling.random_ids(db, corpus.snapshot, genre.SAMPLE),
        )
    )
    if genre.distance(training_texts, corpus_texts) > genre.UNLIKE:
        yield (
            f"{corpus.name} is unlike the texts that {ranker} learned from, so even its good texts "
            "may score low and have findings. If you can, train on good text of its own kind."
        )


def _stored_settings(settings: Settings, collection: Collection) -> dict[str, Any]:
    """The settings as JSON. A generator's language defaults to that of its dataset."""
    if isinstance(settings, GeneratorSettings):
        settings = settings.but(language=language_code(settings.language or collection.language))
    return settings.plain()


def _evaluation[P: SplitPayload](
    db: Connection, split: Step[P], tested: Sequence[Collection], notes: list[str]
) -> Plan:
    """The plan that parses any corpora, makes the trials, runs them and sums them up."""
    steps: list[Step] = []
    for collection in tested:
        if collection.kind == RANKER.collection:
            steps += parsing(db, collection, split.input_spec)
    steps += [split, split.with_payload(EvaluatePayload()), split.with_payload(SummarisePayload())]
    return Plan(split.payload.title, steps, notes)


def _resolve(spec: ParserSpec, corpus: Collection, precision: str | None = None) -> ParserSpec:
    """The parser with its checksum on this machine.

    A parser that has a checksum already is accepted even if only the workers have its files.
    """
    pinned = bool(spec.checksum)
    try:
        if pinned:
            return parsers.refresh(spec)
        return parsers.resolve(
            spec.name,
            spec.language,
            spec.model,
            spec.sentence_per_line,
            precision=precision,
            package=spec.package,
        )
    except PotkaError as error:
        if pinned and isinstance(error, SetupError):
            return spec.but(revision=parsers.REVISION)
        raise type(error)(str(error).replace("CORPUS", corpus.name)) from None


def _require_decoder(settings: Mapping[str, Any], decoding: Decoding) -> None:
    if decoding.decoder:
        GeneratorSettings.model_validate(settings).decoder(decoding.decoder)


def _require_enough(
    db: Connection,
    collection: Collection,
    input_spec: InputSpec,
    settings: Any,
    minimum: int = MIN_ITEMS,
) -> None:
    """Refuse a collection that has fewer than `minimum` items to learn from."""
    rated = bool(getattr(settings, "from_ratings", False))
    found = items.count_usable(db, collection.snapshot, input_spec, minimum, rated)
    if found < minimum:
        what = "documents of two sentences or more" if input_spec.parser else "series with a text"
        what = f"rated {what}" if rated else what
        raise InputError(
            f"This takes at least {minimum} {what}, and {collection.name} has "
            f"{found}. Add more: potka {collection.kind} add {collection.name} ..."
        )
