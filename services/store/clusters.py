"""Store and load the clusterings of a dataset."""

from uuid import UUID

from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.postgresql import insert

from ...schema.tables import cluster_members, clusterings, clusters, items, merges
from ...schema.tables import settings as settings_rows
from ..generation.clustering.settings import ClusterSettings
from ..models import modelfile
from . import settings
from .collections import Snapshot
from .database import insert_new
lazy from ..generation.clustering.clusters import Clustering


def exists(db: Connection, key: UUID) -> bool:
    return db.scalar(select(clusterings.c.id).filter_by(id=key)) is not None


def save(db: Connection, key: UUID, collection_id: int, fitted: Clustering, job_id: int) -> None:
    """Store a clustering with its clusters and its dendrogram, unless it is stored already."""
    leaves = fitted.leaves()
    new = insert(clusterings).values(
        id=key,
        collection_id=collection_id,
        settings_id=settings.save(db, fitted.settings.plain()),
        state=modelfile.pack(fitted.state()),
        leaves=leaves,
        notes=list(fitted.notes),
        job_id=job_id,
    )
    db.execute(new.on_conflict_do_nothing())
    insert_new(db, clusters, ((key, *cluster) for cluster in fitted.clusters()))
    insert_new(
        db, merges, ((key, n, *merge) for n, merge in enumerate(fitted.merges(), len(leaves)))
    )


def load(db: Connection, key: UUID) -> Clustering:
    query = select(clusterings.c.state, settings_rows.c.value).join(settings_rows)
    state, value = db.execute(query.where(clusterings.c.id == key)).one()
    return Clustering.from_state(modelfile.unpack(state), ClusterSettings.model_validate(value))


def by_name(db: Connection, key: UUID, snapshot: Snapshot) -> dict[str, int]:
    """The cluster of each series that has a text, by the series' id."""
    query = snapshot.select(items.c.name, cluster_members.c.cluster).where(
        cluster_members.c.clustering_id == key,
        cluster_members.c.item_id == items.c.id,
        func.cardinality(items.c.texts) > 0,
    )
    return dict(db.execute(query).all())
