"""The shipped design. `unshade.pipeline.coarse_to_fine` runs it from coarse to fine, and defines its inputs."""

import torch
from torch import Tensor
from torch.nn import functional
from unshade.pipeline.log_gain import FLOOR, factor

from ..config import Config
from ..data.pairs import Pair, exposures
from . import losses
from .base import Part
from .delighter import Delighter
from .refiner import Refiner
from .unet import UNet


def _channels_last(pictures: Tensor) -> Tensor:
    return pictures.contiguous(memory_format=torch.channels_last)


def _logs(batch: Pair, *pictures: Tensor) -> list[Tensor]:
    return [_channels_last((picture / batch.exposure + FLOOR).log()) for picture in pictures]


def albedo_of(photo: Tensor, log_gain: Tensor, exposure: Tensor) -> Tensor:
    photo = photo.clamp(min=1e-9)
    return (photo * factor(log_gain.exp(), photo, exposure)).clamp(max=1)


def _guide(result: Tensor, seen: Tensor, placement: Tensor) -> Tensor:
    """The thumbnail's result and picture, under the crop."""
    whole = torch.cat([result.detach(), seen], 1)
    return functional.grid_sample(whole, placement, "bilinear", "border", align_corners=False)


class SurfaceNet(Delighter):
    """Its three maps are the normal's x (right) and y (up), and the roughness."""

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet()
        self.refiner = Refiner()

    def parts(self) -> dict[str, Part]:
        return {"": self.unet, "refiner": self.refiner}

    def passes(self, batch: Pair) -> tuple[list[Tensor], Tensor]:
        """The results for the thumbnail, for the crop, and for the crop by the refiner; and the bottleneck."""
        photo, small = _logs(batch, batch.photo, batch.thumbnail)
        no_guide = small.new_zeros(len(small), 10, *small[0, 0, ::2, ::2].shape)
        first, overview = self.unet.with_bottleneck(small, _channels_last(no_guide))
        guide = _guide(first, small, batch.placement)
        guide = _channels_last(torch.cat([guide, torch.ones_like(guide[:, :1])], 1))
        second, _ = self.unet.with_bottleneck(photo, guide)
        coarser = functional.avg_pool2d(batch.placement.movedim(3, 1), 2).movedim(1, 3)
        return [first, second, self.refiner(photo, _channels_last(_guide(first, small, coarser)))], overview

    def predict(self, batch: Pair, refined: bool = False) -> tuple[Tensor, Tensor]:
        log_gain, maps = self.passes(batch)[0][1 + refined].chunk(2, 1)
        return albedo_of(batch.photo, log_gain, batch.exposure), maps

    def loss(self, batch: Pair, config: Config) -> Tensor:
        results, overview = self.passes(batch)
        photo, albedo, small, small_albedo = _logs(
            batch, batch.photo, batch.albedo, batch.thumbnail, batch.thumbnail_albedo
        )
        level = (small_albedo.exp().mean((1, 2, 3), keepdim=True) + albedo.exp().mean((1, 2, 3), keepdim=True)).log()
        albedo = losses.with_grain(albedo, photo, config.loss.grain)
        forgiven = config.loss.aligned * losses.level_error(small + results[0][:, :3], small_albedo)
        crop = (photo - forgiven.detach(), albedo, batch.maps)
        truths = [(small - forgiven, small_albedo, batch.thumbnail_maps), crop, crop]
        total = self.light_error(overview, batch)
        for result, (lit, unlit, maps) in zip(results, truths, strict=True):
            log_gain, predicted = result.chunk(2, 1)
            error = losses.error(lit + log_gain, unlit, level, config.loss)
            # A picture that is nearly right counts for more, so that hopeless ones do not drown out leaving well alone.
            total = total + torch.log1p(error / config.loss.tolerance).mean() * config.loss.tolerance
            total = total + config.loss.maps * self.maps_error(predicted, maps, batch)
        total = total + config.loss.sharpness * losses.grain_error([r[:, :3] for r in results[1:]], albedo - photo)
        if config.loss.again:
            total = total + config.loss.again * self.change(batch, results)
        return total

    def change(self, batch: Pair, results: list[Tensor]) -> Tensor:
        """How much a sixth of the results change when they are de-lit again."""
        few = Pair(*(part[: len(part) // 6 + 1] for part in batch))
        first, second = (result[: len(few.photo), :3].detach() for result in results[:2])
        thumbnail, photo = albedo_of(few.thumbnail, first, few.exposure), albedo_of(few.photo, second, few.exposure)
        exposure = exposures(thumbnail)
        again, _ = self.passes(few._replace(photo=photo, thumbnail=thumbnail, exposure=exposure))
        return torch.stack([result[:, :3].abs().mean() for result in again]).sum() / 3

    def maps_error(self, predicted: Tensor, truth: Tensor, batch: Pair) -> Tensor:
        # An albedo shown as its own photo has lost the light that tells its relief, so its maps count for little.
        return (losses.relief_error(predicted, truth) * torch.where(batch.is_lit, 1, 0.3)).mean()

    def light_error(self, overview: Tensor, batch: Pair) -> Tensor:
        return overview.new_zeros(())

    def initialise(self) -> None:
        self.unet.encoder.load_imagenet()
