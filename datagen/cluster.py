"""Hands a job's frames to Dask workers, which write them to a folder that all of them share."""

import atexit
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from .errors import GeneratorError
from .job import Job

try:
    from distributed import Client, KilledWorker, as_completed
except ModuleNotFoundError as error:
    raise GeneratorError("workers need Dask; run: pip install -e '.[cluster]'") from error

LOOPBACK = "127.0.0.1"


def _start_blender() -> None:
    import bpy  # noqa: F401

    atexit.register(os._exit, 0)  # Blender crashes if it is shut down from another thread than it started on


# Blender has one scene for a whole process and must stay on one thread, however many a worker has.
_BLENDER = ThreadPoolExecutor(1, "blender", _start_blender)


def render(job: Job, indices: list[int], workers: int | None, scheduler: str | None) -> Iterator[None]:
    """Yield as each frame is done. Dask gives the frames of a worker that dies to the others."""
    with connect(workers, scheduler) as client:
        futures = dict(zip(client.map(_render_frame, indices, job=job, pure=False), indices, strict=True))
        for future in as_completed(futures):
            try:
                yield future.result()
            except KilledWorker as error:
                raise GeneratorError(f"workers keep dying on frame {futures[future]}; see their logs") from error


def connect(workers: int | None, scheduler: str | None) -> Client:
    """Dask runs any code that it is sent, so a cluster started here listens on loopback only."""
    if scheduler:
        try:
            return Client(scheduler)
        except (OSError, ValueError) as error:
            raise GeneratorError(f"no Dask scheduler answers at {scheduler} ({error})") from error
    return Client(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=0,
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        worker_dashboard_address=f"{LOOPBACK}:0",
    )


def _render_frame(index: int, job: Job) -> None:
    if not job.folder.is_dir():
        raise GeneratorError(f"a worker cannot see {job.folder}; mount it at the same path on every machine")
    _BLENDER.submit(job.render, index).result()
