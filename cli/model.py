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
    """Print all that a generator may say, as TOML that `induce --rules` takes."""
    with transaction() as db:
        generator = models.load(db, models.find(db, model, GENERATOR))
    output.line(generator.rulebook().rstrip())


@app.command(epilog="Example: potka model promote editor@1")
def promote(model: Annotated[str, Argument(help="The version.", metavar="NAME@N")]) -> None:
    """Make a version the champion: the one that the model's bare name means."""
    with transaction() as db:
        version = models.find(db, model)
        old = models.promote(db, version)
    say(f"{version} is the champion" + (f", in place of {old}." if old else " already."))
    _remind(version)


@app.command(epilog="Example: potka model rollback editor")
def rollback(model: Annotated[str, Argument(help="The model's name.")]) -> None:
    """Go back to the champion before this one. A schedule will not undo it on the same data."""
    with transaction() as db:
        deposed, restored = models.rollback(db, model)
    say(f"{restored} is the champion again, in place of {deposed}.")
    _remind(restored)


def _remind(champion: Version) -> None:
    kind = champion.kind
    again = f"potka {kind.apply_stage} {kind.collection.upper()} --model {champion.model}"
    say(f"To bring results up to date before a schedule does: {again}")


@app.command(epilog="Example: potka model export editor editor.potka")
def export(
    model: o.ModelArgument,
    file: Annotated[Path, Argument(help="Where to write it.", dir_okay=False)],
    grammar: Annotated[
        Literal["plain", "chomsky", "greibach"] | None,
        Option(help="Write only a generator's grammar, in this form, as NLTK reads it."),
    ] = None,
    cluster: Annotated[int | None, Option(help="Whose grammar, if each cluster has one.")] = None,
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
    file: Annotated[Path, Argument(help="An exported model.", exists=True, dir_okay=False)],
    name: Annotated[str | None, Option(help="Default: the file's name.")] = None,
) -> None:
    """Add an exported model as a new version, and make it the champion."""
    content = file.read_bytes()
    card, model = modelfile.read(content)
    with transaction() as db:
        version = models.save(db, name or file.stem, card, model, content)
        old = models.promote(db, version)
    say(f"Imported {version}" + (f", in place of {old}." if old else "."))


@app.command(epilog="Example: potka model remove copy")
def remove(model: Annotated[str, Argument(help="NAME@3, or NAME for every version.")]) -> None:
    """Remove a version or a whole model, with its results, unless something needs it."""
    with transaction() as db:
        version = models.find(db, model)
        removal.remove_model(db, version, whole=model == version.model)
    say(f"Removed {model}.")


def settings(
    kind: Annotated[Literal["ranker", "generator"], Argument(help="Whose settings.")],
    format: o.Format = "table",
) -> None:
    """List what --set can change, with each preset's value."""

    def described(presets: list[Settings], prefix: str = "") -> Iterator[tuple[str | None, ...]]:
        for name, field in type(presets[0]).model_fields.items():
            values = [getattr(preset, name) for preset in presets]
            if isinstance(values[0], Settings):
                yield from described(values, f"{name}.")
            else:
                yield (prefix + name, *map(as_json, values), field.description)

    presets = KINDS[kind].presets
    output.show(Rows(["setting", *presets, "meaning"], described(list(presets.values()))), format)
