"""potka model ..., and the settings that models take."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

from ..services.errors import InputError
from ..services.output.atomic import atomic_write
from ..services.output.formats import Rows, as_json
from . import options as o
from . import output
from .deployment import rows, show_listing, transaction
from .output import say
lazy from ..services.models import modelfile
lazy from ..services.models.base import Settings
lazy from ..services.models.kinds import GENERATOR, KINDS
lazy from ..services.store import models, removal
lazy from ..services.store.models import Version

app = Typer(help="Inspect, promote, export and import models.", no_args_is_help=True)


@app.command("list", epilog="Example: potka model list")
def list_(format: o.Format = "table") -> None:
    """List every version of every model."""
    show_listing("models", format, model=None)


@app.command(epilog="Example: potka model show editor@1")
def show(model: o.ModelArgument, format: o.Format = "table") -> None:
    """Print a version's inputs, settings and scores."""
    with transaction() as db:
        version = models.find(db, model)
    output.show_record(rows("version", model=version.model, version=version.number)[0], format)


@app.command(epilog="Example: potka model rules forecaster > house.toml")
def rules(model: o.ModelArgument) -> None:
    """Print a generator's rulebook, as TOML that `potka induce --rules` can read."""
    with transaction() as db:
        generator = models.load(db, models.find(db, model, GENERATOR))
    output.line(generator.rulebook().rstrip())


@app.command(epilog="Example: potka model promote editor@1")
def promote(
    model: Annotated[
        str, Argument(help="The version to promote, such as editor@3.", metavar="NAME@N")
    ],
) -> None:
    """Make a version the champion, which is the one used when no version is named."""
    with transaction() as db:
        version = models.find(db, model)
        old = models.promote(db, version)
    say(f"{version} is the champion" + (f", in place of {old}." if old else " already."))
    _suggest_rerun(version)


@app.command(epilog="Example: potka model rollback editor")
def rollback(model: Annotated[str, Argument(help="The name of the model.")]) -> None:
    """Restore the previous champion. A schedule will not undo this until the data changes."""
    with transaction() as db:
        demoted, restored = models.rollback(db, model)
    say(f"{restored} is the champion again, in place of {demoted}.")
    _suggest_rerun(restored)


def _suggest_rerun(champion: Version) -> None:
    kind = champion.kind
    again = f"potka {kind.apply_stage} {kind.collection.upper()} --model {champion.model}"
    say(f"To bring results up to date before a schedule does: {again}")


@app.command(epilog="Example: potka model export editor editor.potka")
def export(
    model: o.ModelArgument,
    file: Annotated[Path, Argument(help="The file to write.", dir_okay=False)],
    grammar: Annotated[
        Literal["plain", "chomsky", "greibach"] | None,
        Option(
            metavar="FORM",
            help="Write only a generator's grammar, for NLTK, in plain, chomsky or greibach form.",
        ),
    ] = None,
    cluster: Annotated[
        int | None,
        Option(metavar="N", help="Write the grammar of this cluster, if each cluster has its own."),
    ] = None,
) -> None:
    """Write a version to one file, for `potka model import` or `potka.load` in Python."""
    with transaction() as db:
        version = models.find(db, model, GENERATOR if grammar else None)
        if grammar:
            content = _grammar(models.load(db, version).grammars(), cluster, grammar).encode()
        else:
            content = models.file(db, version)
    with atomic_write(file, "wb") as out:
        out.write(content)
    say(f"Wrote {'the grammar of ' if grammar else ''}{version} to {file}.")


def _grammar(grammars: dict[int | None, Any], cluster: int | None, form: Any) -> str:
    from ..services.generation.grammars.normal_forms import export

    if len(grammars) == 1 and cluster is None:
        (cluster,) = grammars
    if cluster not in grammars and None not in grammars:
        raise InputError(f"Choose a grammar with --cluster: {', '.join(map(str, grammars))}.")
    return export(grammars[cluster if cluster in grammars else None], form)


@app.command("import", epilog="Example: potka model import editor.potka --name copy")
def import_(
    file: Annotated[Path, Argument(help="The exported model's file.", exists=True, dir_okay=False)],
    name: Annotated[
        str | None, Option(help="Give the model this name. The default is the file's name.")
    ] = None,
) -> None:
    """Add an exported model as a new version, and make it the champion."""
    content = file.read_bytes()
    card, model = modelfile.read(content)
    with transaction() as db:
        version = models.save(db, name or file.stem, card, model, content)
        old = models.promote(db, version)
    say(f"Imported {version}" + (f", in place of {old}." if old else "."))


@app.command(epilog="Example: potka model remove copy")
def remove(
    model: Annotated[
        str, Argument(help="One version, such as editor@3, or a model's name for all its versions.")
    ],
) -> None:
    """Remove a version or a whole model, with its results, unless something needs it."""
    with transaction() as db:
        version = models.find(db, model)
        removal.remove_model(db, version, whole=model == version.model)
    say(f"Removed {model}.")


def settings(
    kind: Annotated[
        Literal["ranker", "generator"], Argument(help="The kind of model: ranker or generator.")
    ],
    format: o.Format = "table",
) -> None:
    """List the settings that --set can change, with their value in each preset."""
    presets = KINDS[kind].presets
    described = describe_settings(list(presets.values()))
    output.show(Rows(["setting", *presets, "meaning"], described), format)


def describe_settings(
    presets: list[Settings], prefix: str = ""
) -> Iterator[tuple[str | None, ...]]:
    """A row for each setting: its dotted name, its value in each preset, and its meaning."""
    for name, field in type(presets[0]).model_fields.items():
        values = [getattr(preset, name) for preset in presets]
        if isinstance(values[0], Settings):
            yield from describe_settings(values, f"{name}.")
        else:
            yield (prefix + name, *map(as_json, values), field.description)
