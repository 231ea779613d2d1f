"""The Celery app. Redis carries task ids and nothing else, and may be wiped at any time."""

import json
import logging
import os
import ssl
from collections.abc import Iterable
from functools import cache

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

from ..services.errors import InputError
from ..services.jobs.dispatch import Message

log = logging.getLogger(__name__)

TASK = "potka.attempt"

BROKER_ERRORS = (OperationalError, RedisError, OSError)


def app(broker_url: str) -> Celery:
    """The Celery app for a broker URL."""
    # CELERY_* variables would override these settings, and they belong to some other program.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    return _app(broker_url)


@cache
def _app(broker_url: str) -> Celery:
    if not broker_url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise InputError("A broker URL looks like redis://:PASSWORD@HOST:6379/0.")
    celery = Celery("potka", broker=broker_url, fixups=[])
    celery.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        # With these two settings, a worker takes no more messages than it has free slots.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        # The scheduler resends lost messages, so a sender need not wait for Redis.
        task_publish_retry=False,
        broker_transport_options={
            "socket_timeout": 10,
            "socket_connect_timeout": 3,
            "max_retries": 0,
            # An acknowledgement sent while Redis is down would fail and cost the worker a slot for
            # good. Leases replace the visibility timeout that this turns off.
            "ack_emulation": False,
        },
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        # A task needs only PostgreSQL, so it goes on while Redis is down.
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        worker_lost_wait=0.5,
        worker_proc_alive_timeout=60,
    )
    if broker_url.startswith("rediss://"):
        # By default kombu verifies no certificate. Any ssl_* options in the URL replace these, and
        # redis-py then verifies the certificate unless those options say otherwise.
        celery.conf.broker_use_ssl = {
            "ssl_cert_reqs": ssl.CERT_REQUIRED,
            "ssl_check_hostname": True,
        }
    return celery


def explain(error: BaseException) -> str:
    """A message for the user about one of BROKER_ERRORS."""
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return (
            f"Redis's certificate is not trusted, so jobs wait: {error} If your own authority "
            "signed it, end POTKA_BROKER_URL with ?ssl_ca_certs=FILE"
        )
    return f"Redis does not answer, so jobs wait for it: {error}"


def queue_name(queue: str, potka: str) -> str:
    """The Redis queue for a release of Potka, so that workers get only their release's tasks."""
    return f"potka-{potka}.{queue}"


def send(broker_url: str, messages: Iterable[Message]) -> None:
    """Publish tasks. If Redis is down they are dropped, and the scheduler resends them later."""
    celery = app(broker_url)
    try:
        for message in messages:
            celery.send_task(
                TASK,
                [message.task_id],
                task_id=str(message.task_id),
                queue=queue_name(message.queue, message.potka),
                time_limit=message.seconds,
                ignore_result=True,
            )
    except BROKER_ERRORS as error:
        log.info("Redis is away, and the scheduler will send the tasks later: %s", error)


def waiting(broker_url: str, queues: Iterable[tuple[str, str]]) -> set[int]:
    """The ids of the tasks that wait in Redis, in the given pairs of queue and release."""
    with app(broker_url).connection_for_write() as connection:
        client = connection.default_channel.client
        client.ping()
        return {
            int(json.loads(message)["headers"]["id"])
            for queue in queues
            for message in client.lrange(queue_name(*queue), 0, -1)
        }
