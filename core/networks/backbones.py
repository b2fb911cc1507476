"""The table of pretrained backbones. Reading it imports no Keras."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import UserError
from .model_file import ModelFile
from .weights import Hub, KerasApplications, Source, fetch, in_order

type Tensor = Any
type Network = Any

PRETRAINING_SCALERS = {
    "imagenet": ((123.675, 116.28, 103.53), (58.395, 57.12, 57.375)),
    "inception": ((127.5,) * 3, (127.5,) * 3),
}
"""What to subtract from each channel's 0-255 values, and what to divide by."""


@dataclass(frozen=True)
class Backbone:
    title: str
    source: Source
    build: Callable[[Tensor], Network]
    taps: tuple[str | None, ...]
    """The layers that a decoder or a head reads, at strides 1, 2, 4, 8, 16 and 32."""
    work: float
    """Billions of multiplications for a 224×224 image, for estimates of time."""
    scaler: str = "imagenet"


def _later(module: str, function: str, *first: Any, **options: Any) -> Callable[..., Any]:
    """A function of a sibling module, which imports Keras only once it is called."""

    def call(*arguments: Any) -> Any:
        found = getattr(import_module(f".{module}", __package__), function)
        return found(*first, *arguments, **options)

    return call


def _application(name: str, **options: Any) -> Callable[[Tensor], Network]:
    return _later("applications", "build", name, **options)


def _vgg(depth: int, last: int, work: float) -> Backbone:
    taps = "block1_conv2", "block2_conv2", *(f"block{b}_conv{last}" for b in (3, 4, 5))
    source = Hub(f"timm/vgg{depth}.tv_in1k", in_order("features"))
    return Backbone(
        f"VGG{depth}", source, _application(f"VGG{depth}"), (*taps, "block5_pool"), work
    )


def _densenet(depth: int, work: float) -> Backbone:
    stages = [f"{part}{stage}" for stage in range(1, 5) for part in ("denseblock", "transition")]
    fill = in_order(*(f"features.{part}" for part in ("conv0", "norm0", *stages, "norm5")))
    taps = None, "conv1_relu", "pool2_conv", "pool3_conv", "pool4_conv", "relu"
    title, source = f"DenseNet{depth}", Hub(f"timm/densenet{depth}.tv_in1k", fill)
    return Backbone(title, source, _application(title), taps, work)


def _resnet(depth: int, blocks: tuple[int, ...], work: float) -> Backbone:
    source = Hub(f"timm/resnet{depth}.a1_in1k", _later("resnet", "load"))
    build = _later("resnet", "build", blocks=blocks, bottleneck=depth >= 50)
    taps = None, "conv1", "stage1", "stage2", "stage3", "stage4"
    return Backbone(f"ResNet-{depth}", source, build, taps, work)


def _mobilenet_v3(size: str, repository: str, taps: tuple[int, ...], work: float) -> Backbone:
    source = Hub(repository, in_order("conv_stem", "bn1", "blocks"))
    build = _application(f"MobileNetV3{size}", include_preprocessing=False)
    names = (f"expanded_conv_{block}_project_bn" for block in taps)
    return Backbone(f"MobileNetV3 {size}", source, build, (None, None, *names), work)


def _nasnet(size: str, cells: tuple[int, ...], work: float) -> Backbone:
    source = KerasApplications(f"nasnet/NASNet-{size.lower()}-no-top.h5")
    taps = None, None, "reduction_concat_stem_1", *(f"normal_concat_{cell}" for cell in cells)
    return Backbone(f"NASNet{size}", source, _application(f"NASNet{size}"), taps, work, "inception")


def _convnext(size: str, weights: str, filters: int, depth: int, work: float) -> Backbone:
    source = Hub(f"timm/convnext_{size.lower()}.{weights}", _later("convnext", "load"))
    build = _later("convnext", "build", filters=filters, blocks=(depth, depth, 3 * depth, depth))
    # These maps are normalised. Stopping inside the last block keeps Pico's U-Net under 10 MB.
    taps = *(f"stages-{s}-downsample-0" for s in (1, 2, 3)), f"stages-3-blocks-{depth - 1}-norm"
    return Backbone(f"ConvNeXt-{size}", source, build, (None, None, *taps), work)


BACKBONES = {
    "mobilenetv2": Backbone(
        "MobileNetV2",
        Hub(
            "timm/mobilenetv2_100.ra_in1k",
            in_order("conv_stem", "bn1", "blocks", "conv_head", "bn2"),
        ),
        _application("MobileNetV2"),
        (None, *(f"block_{block}_expand_relu" for block in (1, 3, 6, 13, 16))),
        0.3,
    ),
    "convnext-pico": _convnext("Pico", "d1_in1k", 64, 2, 1.4),
    "convnext-tiny": _convnext("Tiny", "in12k_ft_in1k", 96, 3, 4.5),
    "mobilenet": Backbone(
        "MobileNet",
        KerasApplications("mobilenet/mobilenet_1_0_224_tf_no_top.h5"),
        _application("MobileNet"),
        (None, *(f"conv_pw_{block}_relu" for block in (1, 3, 5, 11, 13))),
        0.57,
        "inception",
    ),
    "mobilenetv3-small": _mobilenet_v3(
        "Small", "timm/mobilenetv3_small_100.lamb_in1k", (0, 2, 7, 10), 0.06
    ),
    "mobilenetv3-large": _mobilenet_v3(
        "Large", "timm/mobilenetv3_large_100.ra_in1k", (2, 5, 11, 14), 0.22
    ),
    "resnet18": _resnet(18, (2, 2, 2, 2), 1.8),
    "resnet34": _resnet(34, (3, 4, 6, 3), 3.7),
    "resnet50": _resnet(50, (3, 4, 6, 3), 4.1),
    "resnet101": _resnet(101, (3, 4, 23, 3), 7.8),
    "vgg16": _vgg(16, 3, 15.4),
    "vgg19": _vgg(19, 4, 19.5),
    "densenet121": _densenet(121, 2.9),
    "densenet169": _densenet(169, 3.4),
    "densenet201": _densenet(201, 4.3),
    "nasnet-mobile": _nasnet("Mobile", (3, 8, 12), 0.57),
    "nasnet-large": _nasnet("Large", (5, 12, 18), 10.5),
}


def backbone_named(name: str) -> Backbone:
    if name not in BACKBONES:
        raise UserError(f"No backbone is named {name!r}. There are: {', '.join(BACKBONES)}.")
    return BACKBONES[name]


def weights_file(name: str) -> Path:
    backbone = backbone_named(name)
    return fetch(name, backbone.title, backbone.source)


def pretrained(name: str, image: Tensor, weights: Path | None = None) -> Network:
    """The backbone with its ImageNet weights and no top, on an already scaled Keras tensor."""
    path, backbone = weights or weights_file(name), BACKBONES[name]
    network = backbone.build(image)
    backbone.source.load(network, path)
    return network


def backbone_of(model: ModelFile, image: Tensor) -> Network:
    """A classifier's backbone as it was trained, on a Keras tensor of any size."""
    network = BACKBONES[model.card["backbone"]].build(image)
    configs = {layer["name"]: layer["config"] for layer in model.layers}
    for layer in network.layers:
        if layer.weights:
            layer.set_weights(model.weights[layer.name])
            if hasattr(layer, "epsilon"):
                layer.epsilon = configs[layer.name]["epsilon"]
    return network


def scaled_for(name: str, pixels: Tensor) -> Tensor:
    """A Keras tensor of 0-255 pixels, scaled as the backbone expects."""
    return scaled(BACKBONES[name].scaler, pixels)


def scaled(scaler: str, pixels: Tensor) -> Tensor:
    import keras

    means, spreads = PRETRAINING_SCALERS[scaler]
    offset = [-mean / spread for mean, spread in zip(means, spreads, strict=True)]
    return keras.layers.Rescaling([1 / spread for spread in spreads], offset)(pixels)
