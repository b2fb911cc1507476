"""The table of pretrained backbones. Reading it imports no Keras."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.numpy

from ..errors import UserError
from ..imaging.arrays import Array

IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_SD = (58.395, 57.12, 57.375)
"""Every source below was trained on (pixels - mean) / sd, with pixels from 0 to 255."""

Tensor = Any
Network = Any


@dataclass(frozen=True)
class Backbone:
    title: str
    repository: str
    """Its one source of weights, on Hugging Face."""
    build: Callable[[Tensor], Network]
    load: Callable[[Network, Mapping[str, Array]], None]
    taps: tuple[str | None, ...]
    """The layers that a decoder reads, at strides 1, 2, 4, 8, 16 and 32."""


def _application(name: str) -> Callable[[Tensor], Network]:
    def build(image: Tensor) -> Network:
        import keras

        return getattr(keras.applications, name)(
            input_tensor=image, input_shape=image.shape[1:], weights=None, include_top=False
        )

    return build


def _in_order(*prefixes: str) -> Callable[[Network, Mapping[str, Array]], None]:
    """Fills each kind of layer in turn from the modules under `prefixes`, numbered in order."""

    def load(network: Network, tensors: Mapping[str, Array]) -> None:
        queues: dict[str, list[list[Array]]] = {}
        for prefix in prefixes:
            modules = {key.rpartition(".")[0] for key in tensors if key.startswith(f"{prefix}.")}
            for module in sorted(modules, key=lambda m: re.sub(r"\d+", lambda n: n[0].zfill(3), m)):
                weight = tensors[f"{module}.weight"]
                if weight.ndim == 1:
                    kind, rest = "BatchNormalization", ["bias", "running_mean", "running_var"]
                elif weight.shape[1] == 1:
                    kind, rest, weight = "DepthwiseConv2D", ["bias"], weight.transpose(2, 3, 0, 1)
                else:
                    kind, rest, weight = "Conv2D", ["bias"], weight.transpose(2, 3, 1, 0)
                others = [tensors[key] for part in rest if (key := f"{module}.{part}") in tensors]
                queues.setdefault(kind, []).append([weight, *others])
        for layer in network.layers:
            if layer.weights:
                layer.set_weights(queues[type(layer).__name__].pop(0))
                if hasattr(layer, "epsilon"):
                    layer.epsilon = 1e-5

    return load


def _resnet(title: str, repository: str, blocks: tuple[int, ...]) -> Backbone:
    def build(image: Tensor) -> Network:
        from . import resnet

        return resnet.build(image, blocks)

    def load(network: Network, tensors: Mapping[str, Array]) -> None:
        from . import resnet

        resnet.load(network, tensors)

    taps = None, "conv1", "stage1", "stage2", "stage3", "stage4"
    return Backbone(title, repository, build, load, taps)


def _convnext_pico() -> Backbone:
    def build(image: Tensor) -> Network:
        from . import convnext

        return convnext.build(image, 64, (2, 2, 6, 2))

    def load(network: Network, tensors: Mapping[str, Array]) -> None:
        from . import convnext

        convnext.load(network, tensors)

    # These maps are normalised. Stopping inside the last block keeps a U-Net under 10 MB.
    taps = *(f"stages-{stage}-downsample-0" for stage in (1, 2, 3)), "stages-3-blocks-1-norm"
    return Backbone("ConvNeXt-Pico", "timm/convnext_pico.d1_in1k", build, load, (None, None, *taps))


_DENSENET_ORDER = [
    f"features.{part}"
    for part in "conv0 norm0 denseblock1 transition1 denseblock2 transition2 denseblock3 "  # noqa: SIM905
    "transition3 denseblock4 norm5".split()
]

BACKBONES = {
    "mobilenetv2": Backbone(
        "MobileNetV2",
        "timm/mobilenetv2_100.ra_in1k",
        _application("MobileNetV2"),
        _in_order("conv_stem", "bn1", "blocks", "conv_head", "bn2"),
        (None, *(f"block_{block}_expand_relu" for block in (1, 3, 6, 13, 16))),
    ),
    "resnet18": _resnet("ResNet-18", "timm/resnet18.a1_in1k", (2, 2, 2, 2)),
    "resnet34": _resnet("ResNet-34", "timm/resnet34.a1_in1k", (3, 4, 6, 3)),
    "convnext-pico": _convnext_pico(),
    "vgg19": Backbone(
        "VGG19",
        "timm/vgg19.tv_in1k",
        _application("VGG19"),
        _in_order("features"),
        (
            "block1_conv2",
            "block2_conv2",
            "block3_conv4",
            "block4_conv4",
            "block5_conv4",
            "block5_pool",
        ),
    ),
    "densenet201": Backbone(
        "DenseNet201",
        "timm/densenet201.tv_in1k",
        _application("DenseNet201"),
        _in_order(*_DENSENET_ORDER),
        (None, "conv1_relu", "pool2_conv", "pool3_conv", "pool4_conv", "relu"),
    ),
}


def backbone_named(name: str) -> Backbone:
    if name not in BACKBONES:
        raise UserError(f"No backbone is named {name!r}. There are: {', '.join(BACKBONES)}.")
    return BACKBONES[name]


def weights_file(name: str) -> Path:
    """From the folder in LESIONLAB_WEIGHTS if it has the file, else downloaded once and cached."""
    from huggingface_hub import hf_hub_download

    backbone = backbone_named(name)
    folder = os.environ.get("LESIONLAB_WEIGHTS")
    if folder and (supplied := Path(folder, f"{name}.safetensors")).is_file():
        return supplied
    try:
        return Path(hf_hub_download(backbone.repository, "model.safetensors"))
    except OSError as error:
        raise UserError(
            f"Could not fetch {backbone.title}'s weights. Get model.safetensors from "
            f"huggingface.co/{backbone.repository}, save it in a folder as {name}.safetensors, "
            "and set LESIONLAB_WEIGHTS to that folder."
        ) from error


def pretrained(name: str, image: Tensor) -> Network:
    """The backbone with its ImageNet weights and no top, on an already scaled Keras tensor."""
    tensors = safetensors.numpy.load_file(weights_file(name))
    network = BACKBONES[name].build(image)
    BACKBONES[name].load(network, tensors)
    return network


def imagenet_scaled(pixels: Tensor) -> Tensor:
    """A Keras tensor of 0-255 pixels, scaled as the backbones expect."""
    import keras

    scale = [1 / sd for sd in IMAGENET_SD]
    offset = [-mean / sd for mean, sd in zip(IMAGENET_MEAN, IMAGENET_SD, strict=True)]
    return keras.layers.Rescaling(scale, offset)(pixels)
