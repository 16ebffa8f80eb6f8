"""A scene file, or the PNG that carries one, gives the same picture again."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import lopsided, read_png, render, run
from PIL import Image, PngImagePlugin

STYLED = """--size=90x60 --background=0.1/0.2/0.3 --step=0.37 --ambient=0.3 --elevation=-13.7 --axes
    --clip=1,0,0,9.5/0,1,1,17 --tf=lab,10:#2040ff:0,60:0.9/0.8/0.1:0.7:0.3:0.4""".split()


def saved(*words):
    run(*words, "--save-scene", "saved.json")
    return json.loads(Path("saved.json").read_text())


def edited(volume, changes):
    Path("edited.json").write_text(json.dumps({**saved(volume, "--size=40x30"), **changes}))
    return "edited.json"


@pytest.mark.parametrize("flags", [["--size=90x60"], STYLED, ["--size=40x50", "--mode=mip"]])
def test_both_kinds_of_scene_reproduce_the_file_exactly(flags, small_volume, backend):
    run(small_volume, *flags, "--backend", backend, "-o", "first.png", "--save-scene", "s.json")
    assert read_png("first.png")[..., :3].std() > 3
    for scene in ("s.json", "first.png"):
        run("--scene", scene, "--backend", backend, "-o", "again.png")
        assert Path("again.png").read_bytes() == Path("first.png").read_bytes()


def test_the_values_are_natural_and_leave_out_the_machine(small_volume):
    scene = saved(small_volume, *STYLED, "--threads=1", "--backend=cpu", "--plain")
    assert scene["version"] == 1 and scene["volume"] == small_volume.name
    assert scene["size"] == [90, 60] and scene["step"] == 0.37 and scene["axes"] is True
    assert scene["clip"] == [[1, 0, 0, 9.5], [0, 1, 1, 17]]
    assert scene["tf"]["colors"] == [[10, "#2040ff"], [60, 0.9, 0.8, 0.1]]
    assert scene["tf"]["opacities"] == [[10, 0], [60, 0.7, 0.3, 0.4]]
    assert scene["range"] == [10, 60] and scene["zoom"] == 1
    assert not {"backend", "threads", "simd", "plain", "memory", "gpu-memory"} & set(scene)


def test_a_moved_folder_still_finds_and_reads_its_volume():
    for folder in ("project/scans é", "project/figures"):
        os.makedirs(folder)
    volume = Path("project/scans é/nameless.bin")
    volume.write_bytes(b"header" + lopsided().astype(">i2").tobytes())
    how = "--dims=16x12x10 --type=int16 --endian=big --offset=6 --spacing=1,2,0.5 --size=40x30"
    first = render(volume.resolve(), *how.split(), "--save-scene", "project/figures/s.json")
    shutil.move("project", "moved")
    assert np.array_equal(render("--scene", "moved/figures/s.json"), first)


def test_a_png_names_its_volume_but_not_its_folder(small_volume, tmp_path):
    os.makedirs("private/out")
    volume = shutil.move(small_volume, tmp_path / "private")
    run(volume, "--size=40x30", "-o", "private/out/a.png")
    with Image.open("private/out/a.png") as image:
        assert json.loads(image.text["voxmarch"])["volume"] == small_volume.name
    assert b"private" not in Path("private/out/a.png").read_bytes()
    message = run("--scene", "private/out/a.png", "-o", "b.png", status=1).stderr
    assert small_volume.name in message and "voxmarch FILE --scene" in message
    first = read_png("private/out/a.png")
    assert np.array_equal(render(volume, "--scene", "private/out/a.png"), first)


def test_the_demo_needs_no_file():
    os.mkdir("out")
    first = render("demo", "--size=24x16", "--save-scene", "out/s.json")
    assert np.array_equal(render("--scene", "out/s.json"), first)


@pytest.mark.parametrize("kind", ["tEXt", "zTXt", "iTXt"])
def test_a_png_that_another_program_saved_again(kind, small_volume):
    first = render(small_volume, "--size=40x30")
    with Image.open("rendered.png") as image:
        chunks = PngImagePlugin.PngInfo()
        add = chunks.add_itxt if kind == "iTXt" else chunks.add_text
        add("voxmarch", str(image.text["voxmarch"]), zip=kind != "tEXt")
        image.save("again.png", pnginfo=chunks)
    assert kind.encode() in Path("again.png").read_bytes()
    assert np.array_equal(render("--scene", "again.png"), first)


def test_flags_override_the_file_in_any_order(small_volume):
    run(small_volume, *STYLED, "--save-scene", "s.json")
    changes = ["--size=50x50", "--no-axes", "--tf=30:#ff0000:0,90:white:1", "--view=left"]
    expected = render(small_volume, *STYLED, *changes, "--elevation=0")
    assert np.array_equal(render("--scene", "s.json", *changes), expected)
    assert np.array_equal(render(*changes, "--scene", "s.json"), expected)


def test_a_short_scene_written_by_hand(small_volume):
    os.mkdir("figure")
    Path("figure/points.txt").write_text("20:#ff0000:0\r\n80:white:1\r\n")
    scene = {"version": 1, "volume": f"../{small_volume.name}", "size": "40x30", "tf": "points.txt"}
    Path("figure/s.json").write_text("\ufeff" + json.dumps(scene, indent=2), newline="\r\n")
    expected = render(small_volume, "--size=40x30", "--tf=20:#ff0000:0,80:white:1")
    assert np.array_equal(render("--scene", "figure/s.json"), expected)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"azimuht": 3}, '"azimuht" is unknown'),
        ({"\x1b[2J": 3}, '"?[2J" is unknown'),
        ({"version": 7, "novelty": 1}, "version 7"),
        ({"version": None}, '"version"'),
        ({"backend": "gpu"}, "--backend"),
        ({"step": 0}, "step"),
        ({"step": None}, "step"),
        ({"size": [1, [2]]}, "size"),
        ({"size": [1] * 9999}, "too long"),
        ({"axes": 3}, "axes"),
        ({"clip": [1, 0, 0, 0]}, "clip"),
        ({"volume": 3}, '"volume"'),
        ({"volume": "a" * 9999}, '"volume"'),
        ({"volume": "gone.nrrd"}, "gone.nrrd"),
        ({"tf": 3}, '"tf"'),
        ({"tf": {"colours": []}}, '"colours" is unknown'),
        ({"tf": {"colors": [[0, None]]}}, 'point 1 of "colors"'),
        ({"tf": {"gradients": [[0, 1]] * 17}}, "16 gradient points"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_wrong_in_a_scene_is_named(changes, expected, small_volume):
    message = run("--scene", edited(small_volume, changes), "-o", "x.png", status=1).stderr
    assert "edited.json" in message and expected in message, message
    assert not Path("x.png").exists()


def test_a_png_without_a_sound_scene(small_volume):
    Image.new("RGB", (4, 4)).save("bare.png")
    assert "carries no scene" in run("--scene", "bare.png", "-o", "x.png", status=1).stderr
    run(small_volume, "--size=8x8", "-o", "own.png")
    whole = Path("own.png").read_bytes()
    Path("changed.png").write_bytes(whole.replace(b'"step": 0.5', b'"step": 0.7'))
    assert "damaged" in run("--scene", "changed.png", "-o", "x.png", status=1).stderr
    Path("cut.png").write_bytes(whole[:200])
    assert "ends too early" in run("--scene", "cut.png", "-o", "x.png", status=1).stderr


def test_no_input_is_overwritten(small_volume):
    run(small_volume, "--size=8x8", "-o", "a.png", "--save-scene", "s.json")
    Path("tf.json").write_text('[{"Name": "n", "RGBPoints": [0, 1, 1, 1]}]')
    for words in (
        ["--scene", "a.png", "-o", "a.png"],
        ["--scene", "s.json", "--save-scene", "s.json"],
        ["--scene", "s.json", "--save-scene", small_volume],
        [small_volume, "--tf", "tf.json:n", "--save-scene", "tf.json"],
    ):
        assert "never overwritten" in run(*words, status=1).stderr
    assert "different" in run(small_volume, "-o", "b.png", "--save-scene=b.png", status=2).stderr


OTHER_FILES = {
    "other.nrrd": b"NRRD0004\ntype: uint8\n",
    "notes.json": b"a note",
    "package.json": b'{"name": "x", "version": "1.0.0", "type": "module"}',
    "presets.json": b'{"version": 3, "configurePresets": [{"volume": "a", "size": 1}]}',
    "paraview.json": b'[{"Name": "n", "RGBPoints": [0, 1, 1, 1]}]',
    "brace.raw": b"{" + bytes(range(256)),
}


@pytest.mark.parametrize("name", [*OTHER_FILES, "carrier.png"])
def test_a_scene_replaces_no_other_kind_of_file(name, small_volume):
    run(small_volume, "--size=8x8", "-o", "carrier.png")
    content = OTHER_FILES.get(name) or Path(name).read_bytes()
    Path(name).write_bytes(content)
    message = run(small_volume, "--save-scene", name, status=1).stderr
    assert name in message and "not a scene" in message
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "",
        lambda text: text[:90],
        lambda text: text.replace(",", "", 3),
        lambda text: "\ufeff\r\n" + json.dumps(json.loads(text), sort_keys=True),
        lambda text: '{"version": 2, "layers": [{"novelty": 1}]}',
    ],
    ids=["empty", "cut", "damaged", "sorted", "newer"],
)
def test_a_scene_replaces_a_scene(change, small_volume):
    first = saved(small_volume)
    Path("saved.json").write_text(change(Path("saved.json").read_text()))
    assert saved(small_volume) == first


@pytest.mark.parametrize("name", [b"caf\xe9 100%41", b"\xff\xc3", 'é%41\t"\\'.encode()])
def test_any_name_gives_valid_json_that_opens_it_again(name, small_volume):
    volume = small_volume.rename(os.fsdecode(name + b"_16x12x10_uint8.raw"))
    first = render(volume, "--size=24x16", "--save-scene", "s.json")
    shutil.copy("rendered.png", "s.png")
    scene = json.loads(Path("s.json").read_bytes().decode())
    with Image.open("s.png") as image:
        assert json.loads(image.text["voxmarch"]) == scene
    assert (scene["volume"] == volume.name) == name.startswith("é".encode())
    for carrier in ("s.json", "s.png"):
        assert np.array_equal(render("--scene", carrier), first)


def test_a_name_in_raw_bytes_as_the_first_release_wrote_it(small_volume):
    name = b"caf\xe9%41_16x12x10_uint8.raw"
    first = render(small_volume.rename(os.fsdecode(name)), "--size=24x16")
    Path("s.json").write_bytes(b'{"version": 1, "volume": "%s", "size": [24, 16]}' % name)
    assert np.array_equal(render("--scene", "s.json"), first)


def test_a_newer_key_is_written_only_if_it_is_set(small_volume):
    assert not {"order", "unit"} & set(saved(small_volume))
    flags = "--order=xyz --unit=um --size=40x30 --scale-bar --save-scene=s.json"
    first = render(small_volume, *flags.split())
    assert np.array_equal(render("--scene", "s.json"), first)
    scene = json.loads(Path("s.json").read_text())
    assert (scene["order"], scene["unit"]) == ("xyz", "um")


def test_a_point_or_a_plane_is_one_line(small_volume):
    saved(small_volume, *STYLED)
    lines = [line.strip(" ,") for line in Path("saved.json").read_text().splitlines()]
    assert {'"size": [90, 60]', '[10, "#2040ff"]', "[0, 1, 1, 17]", '"gradients": []'} <= set(lines)


def test_layers_of_one_name_come_back_from_both_kinds_of_scene():
    values = lopsided().astype("u1")
    files = {"a/v.npy": values, "b/v.npy": values[::-1], "a/seg.npy": (values > 30) * np.uint8(5)}
    for name, content in files.items():
        Path("study", name).parent.mkdir(parents=True, exist_ok=True)
        np.save(Path("study", name), content)
    words = """study/a/v.npy --color=green --mask=study/a/seg.npy --mask-out study/b/v.npy
        --color=magenta study/a/seg.npy --labels --legend --size=120x80"""
    run(*words.split(), "-o", "study/first.png", "--save-scene", "s.json")
    with Image.open("study/first.png") as image:
        layers = json.loads(image.text["voxmarch"])["layers"]
    assert [layer["volume"] for layer in layers] == ["a/v.npy", "b/v.npy", "seg.npy"]
    assert read_png("study/first.png")[..., :3].std() > 3
    shutil.copy("study/a/seg.npy", "study")
    for scene in ("s.json", "study/first.png"):
        assert np.array_equal(render(scene), read_png("study/first.png"))
