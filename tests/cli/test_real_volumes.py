"""Real scans, against another renderer's pictures and across backends."""

import pytest
from harness import need_gpu, psnr, read_png, render, sample

SCENES = {
    "surface": ("surface", "--shade=none"),
    "shaded": ("surface", "--shade=phong"),
    "haze": ("haze", "--shade=none"),
    "mip": ("haze", "--mode=mip"),
}


def bonsai(scene, *flags):
    preset, style = SCENES[scene]
    return render(
        sample("volumes/bonsai_256x256x256_uint8.raw.gz"),
        *("--tf", sample(f"presets/{preset}.json"), style, "--range=0,255", "--sampling=point"),
        *("--size=400x400", "--azimuth=10", "--elevation=20", *flags),
    )


@pytest.mark.parametrize("scene", SCENES)
def test_bonsai_matches_vtk_and_the_plain_march(scene, backend):
    picture = bonsai(scene, "--backend", backend)
    assert psnr(picture, read_png(sample(f"pictures/bonsai-{scene}.png"))) >= 35
    assert psnr(picture, bonsai(scene, "--backend", backend, "--plain")) >= 48


@pytest.mark.parametrize("name", ["bonsai_256x256x256", "engine_256x256x128", "neghip_64x64x64"])
@pytest.mark.parametrize("mode", ["composite", "mip", "minip", "average"])
def test_the_backends_agree(name, mode):
    need_gpu()
    flags = [sample(f"volumes/{name}_uint8.raw.gz"), "--size=400x300", "--mode", mode]
    assert psnr(render(*flags, "--backend=gpu"), render(*flags, "--backend=cpu")) >= 45
