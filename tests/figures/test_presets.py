"""Built-in presets, and the files of Slicer and ParaView."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, psnr, read_png, render, run, sample

VP = ["0", "0", "0.6", "0.35", "0.1", "12.5", "4 20 0 80 0.5", "4 0 0 30 1", "8 20 1 0 0 80 1 1 1"]
VP_AS_FLAGS = """
    --filter=nearest --shade=none --diffuse=0.6 --ambient=0.35 --specular=0.1
    --specular-power=12.5 --tf=unit:1,20:#ff0000:0,80:white:0.5,gradient:0:0,gradient:30:1
""".split()


def scene_of(*words):
    run(*words, "--save-scene", "saved.json")
    return json.loads(Path("saved.json").read_text())


def vp_json(**changes):
    component = {
        "shade": False,
        "lighting": {"diffuse": 0.6, "ambient": 0.35, "specular": 0.1, "specularPower": 12.5},
        "scalarOpacityUnitDistance": 1.0,
        "scalarOpacity": {"points": [{"x": 20, "y": 0}, {"x": 80, "y": 0.5}]},
        "gradientOpacity": {"points": [{"x": 0, "y": 0}, {"x": 30, "y": 1}]},
        "rgbTransferFunction": {
            "points": [{"x": 20, "color": [1, 0, 0]}, {"x": 80, "color": [1, 1, 1]}]
        },
        **changes,
    }
    return json.dumps(
        {"volumeProperties": [{"interpolationType": "nearest", "components": [component]}]}
    )


def phantom():
    """Hounsfield units: a ball of tissue with a lung and a bone in it."""
    z, y, x = np.indices((32, 32, 32)) - 15.5
    voxels = np.full(x.shape, -1000, "<i2")
    voxels[x * x + y * y + z * z < 14**2] = 50
    voxels[(x - 6) ** 2 + y * y + z * z < 6**2] = -750
    voxels[(x + 7) ** 2 + y * y + z * z < 5**2] = 900
    voxels.tofile("ct_32x32x32_int16.raw")
    return "ct_32x32x32_int16.raw"


def test_every_listed_preset_shows_something_of_its_own(small_volume):
    names = [line.split()[0] for line in run("presets").stdout.splitlines()]
    assert set(names) == {path.stem for path in (ROOT / "assets/presets").glob("*.txt")}
    seen = set()
    for name in names:
        volume = phantom() if name.startswith("ct-") else small_volume
        picture = render(volume, "--tf", name, "--size=40x30")
        assert (picture[..., :3].max(axis=2) > 20).mean() > 0.03, name
        seen.add(picture.tobytes())
    assert len(seen) == len(names)
    assert "voxmarch presets" in run(small_volume, "--tf=bone", "-o", "x.png", status=1).stderr


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(VP),
        "\ufeff" + " \r\n\r\n".join(VP).replace(" ", "\t") + "\r\n2 20 80\r\n",
        "# by hand\n" + "\n".join(VP).replace(".", ","),
        vp_json(),
    ],
    ids=["vp", "windows", "decimal commas", "json"],
)
def test_a_slicer_file_equals_its_flags(content, small_volume):
    Path("preset").write_text(content, newline="")
    assert scene_of(small_volume, "--tf=preset") == scene_of(small_volume, *VP_AS_FLAGS)


def test_flags_beat_slicers_lighting_in_any_order(small_volume):
    Path("p.vp").write_text("\n".join(VP))
    for words in (["--shade=phong", "--tf=p.vp"], ["--tf=p.vp", "--shade=phong"]):
        scene = scene_of(small_volume, *words)
        assert (scene["shade"], scene["ambient"]) == ("phong", 0.35)


def test_slicers_optional_fields(small_volume):
    curved = [{"x": 0, "color": [0, 0, 0], "midpoint": 0.25}, {"x": 8, "color": [1, 1, 1]}]
    Path("p.vp.json").write_text(
        vp_json(
            disableGradientOpacity=True,
            scalarOpacityUnitDistance=2.5,
            rgbTransferFunction={"points": curved},
        )
    )
    transfer = scene_of(small_volume, "--tf=p.vp.json")["tf"]
    assert transfer["gradients"] == [] and transfer["unit"] == 2.5
    assert [2, 0.5, 0.5, 0.5] in transfer["colors"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("\n".join(VP[:7]), "ends before the gradient opacity"),
        ("\n".join([*VP[:6], "6 20 0 80 0.5", *VP[7:]]), "line 7"),
        ("\n".join([*VP[:6], "4 20 0 80 nan", *VP[7:]]), "not a number"),
        ("\n".join([*VP[:6], "4 80 0 20 1", *VP[7:]]), "from low to high"),
        ("\n".join([*VP[:6], "0", *VP[7:]]), "no opacity points"),
        ("\n".join([*VP[:8], "40000" + " 1" * 40000]), "too many points"),
        ("\n".join([*VP[:3], "-1", *VP[4:]]), "ambient"),
        ("\n".join(["7", *VP[1:]]), "interpolation is 7"),
        (vp_json().replace("nearest", "smooth"), "interpolationType"),
        ('{"volumeProperties": []}', "no components"),
        (vp_json(scalarOpacity={"points": [{"x": 1}]}), "point 1 of scalarOpacity"),
        (vp_json(rgbTransferFunction={"points": [{"x": 1, "color": 3}]}), "three numbers"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_slicer_file(content, expected, small_volume):
    Path("p.vp").write_text(content)
    message = run(small_volume, "--tf=p.vp", "-o", "x.png", status=1).stderr
    assert "p.vp" in message and expected in message, message


def test_the_head_under_slicers_bone_preset_matches_vtk(backend):
    picture = render(
        *(sample("volumes/vhf_head_ct.nrrd"), "--tf", sample("presets/CT-Bone.vp")),
        *("--size=400x400", "--azimuth=60", "--elevation=10", "--sampling=point"),
        *("--backend", backend),
    )
    assert psnr(picture, read_png(sample("pictures/head-ct-bone.png"))) >= 35


def colours_of(values, *flags):
    """Each value's colour in a projection."""
    np.array(values, "<f4").repeat(9).tofile(name := f"steps_{9 * len(values)}x1x1_float32.raw")
    zoom = np.hypot(9 * len(values), np.sqrt(2))
    view = (
        f"--mode=mip --ortho --azimuth=270 --elevation=0 --size={9 * len(values)}x1 --zoom={zoom}"
    )
    return render(name, *view.split(), *flags)[0, 4::9, :3]


BLUE_GREEN_RED = np.array([[0, 0, 255], [0, 255, 0], [255, 0, 0]])


@pytest.mark.parametrize(
    ("name", "middle", "flags"),
    [("paraview_unlike_ranges.json", 5000, []), ("paraview_log.json", 100, ["--log-scale"])],
)
def test_paraviews_samples(name, middle, flags):
    flags = ["--tf", sample(f"faults/{name}"), "--range=1,10000", *flags]
    assert colours_of([1, middle, 10000], *flags) == pytest.approx(BLUE_GREEN_RED, abs=2)


@pytest.mark.parametrize(
    ("colours_at", "opacities_at", "is_log"),
    [
        ((0, 0.25, 1), (0, 127.5, 255), False),
        ((-300, -100, 500), (7, 8, 9), False),
        ((1e-3, 1e-2, 10), (1, 100, 1e4), True),
        ((0, 1, 4), (0, 1, 2), True),  # which have no logarithm
    ],
)
@pytest.mark.parametrize("scale", ["--log-scale", "--no-log-scale"])
def test_paraview_stretches_each_list_by_itself(colours_at, opacities_at, is_log, scale):
    preset = {
        "UseLogScale": is_log,
        "RGBPoints": np.c_[colours_at, BLUE_GREEN_RED / 255].ravel().tolist(),
        "Points": np.c_[opacities_at, [0, 0.5, 0], [0.5] * 3, [0] * 3].ravel().tolist(),
    }
    Path("p.json").write_text(json.dumps(preset))
    (4.0 ** np.linspace(0, 6, 512, dtype="f4")).astype("<f4").tofile("v_8x8x8_float32.raw")
    flags = ["v_8x8x8_float32.raw", "--range=1,4096", "--size=32x32", scale]
    inline = "--tf=0:#0000ff:0,1:#00ff00,2:0.5,4:#ff0000:0"
    assert psnr(render(*flags, "--tf=p.json"), render(*flags, inline)) > 50


def test_paraviews_colour_maps_match_vtk():
    core = pytest.importorskip("vtkmodules.vtkRenderingCore")
    path = sample("presets/ColorMaps.json")
    presets = json.loads(re.sub(r",\s*([\]}])", r"\1", path.read_text()))
    # A ramp along x whose projection has one pixel for each voxel.
    count = 128
    np.arange(count, dtype="<f4").tofile(f"ramp_{count}x1x1_float32.raw")
    radius = np.sqrt(count**2 + 2) / 2
    view = f"--mode=mip --ortho --azimuth=270 --elevation=0 --size={count}x1 --zoom={2 * radius}"
    spaces = set()
    for preset in (preset for preset in presets if "RGBPoints" in preset):
        function = core.vtkColorTransferFunction()
        space = preset["ColorSpace"].replace("CIELAB", "Lab")
        getattr(function, f"SetColorSpaceTo{space}")()
        function.HSVWrapOff()
        function.AllowDuplicateScalarsOn()
        points = np.reshape(preset["RGBPoints"], (-1, 4))
        for point in points:
            function.AddRGBPoint(*point)
        places = np.linspace(points[0, 0], points[-1, 0], count)
        expected = 255 * np.array([function.GetColor(place) for place in places])
        flags = [f"ramp_{count}x1x1_float32.raw", *view.split(), f"--tf={path}:{preset['Name']}"]
        errors = np.abs(render(*flags)[0, :, :3] - expected).max(axis=1)
        # The renderer's table blurs a jump in colour over a sliver of the range.
        clear = np.abs(places[:, None] - points[:, 0]).min(axis=1) > np.ptp(places) / 500
        assert np.max(errors[clear], initial=0) <= 2.5 and np.median(errors) <= 1, preset["Name"]
        spaces.add(space)
    assert spaces == {"RGB", "Lab", "HSV", "Diverging", "Step"}
