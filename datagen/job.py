"""A run of the generator: which frames a folder still lacks, and how one of them is made."""

from dataclasses import dataclass, replace
from pathlib import Path

from . import dataset
from .errors import GeneratorError
from .settings import Settings

MOST_FRAMES = 1_000_000  # frames have six-digit names


@dataclass(frozen=True)
class Job:
    folder: Path
    settings: Settings
    count: int
    shard: tuple[int, int] = (0, 1)

    def start(self) -> list[int]:
        """Check everything that can be checked before rendering, and list the frames to do."""
        first, stride = self.shard
        if not 1 <= self.count <= MOST_FRAMES:
            raise GeneratorError(f"count must be from 1 to {MOST_FRAMES}, not {self.count}")
        if not 0 <= first < stride:
            raise GeneratorError(f"shard must be I/N with I from 0 to N - 1, not {first}/{stride}")
        dataset.prepare(self.folder, self._resumed())
        return [i for i in range(first, self.count, stride) if not dataset.frame_path(self.folder, i).exists()]

    def render(self, index: int) -> None:
        # Imported here, so that a launcher which only hands out frames never loads Blender.
        from . import scans, stage, streets, surfaces
        from .scans.baking import bake

        path = dataset.frame_path(self.folder, index)
        if path.exists():  # Dask hands a dead worker's frames out again, even those that it had just finished
            return
        settings = self._resumed()
        with dataset.drafting(path) as draft:
            if settings.kind == "scans":
                subject, record = scans.compose(settings, index)
                with dataset.drafting(path.with_suffix(".glb")) as mesh_draft:
                    bake(subject, draft, mesh_draft, settings.size, settings.samples)
            else:
                shot, record = (streets if settings.kind == "streets" else surfaces).compose(settings, index)
                stage.render(shot, draft, settings.resolution, settings.samples)
            dataset.write_record(path, record)

    def finish(self) -> None:
        dataset.tidy(self.folder)

    def _resumed(self) -> Settings:
        """Unless others are named, a dataset goes on with its own families: there may be more by now."""
        if self.settings.families or self.settings.kind == "streets" or not (self.folder / dataset.HEADER).exists():
            return self.settings
        return replace(self.settings, families=dataset.read_settings(self.folder).get("families") or None)
