"""The scenes in version-N/ were saved by the release of that format. They are never changed."""

import json
from pathlib import Path

import pytest
from harness import psnr, read_png, render, run

HERE = Path(__file__).parent
PICTURES = sorted(HERE.glob("version-*/*.png"))


@pytest.mark.parametrize("picture", PICTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_png_renders_as_it_did(picture, backend):
    again = render("--scene", picture, "--backend", backend)
    assert psnr(again, read_png(picture)) >= (36 if picture.stem == "path" else 45)


def test_some_saved_scene_has_each_key_away_from_its_default(small_volume):
    run(small_volume, "--save-scene", "default.json")
    default = json.loads(Path("default.json").read_text())
    saved = [json.loads(path.read_text()) for path in HERE.glob("version-*/*.json")]
    assert default.pop("version") in [scene["version"] for scene in saved]
    unused = [
        key for key in default if all(s.get(key, default[key]) == default[key] for s in saved)
    ]
    assert not unused, "add a scene file that uses these, and test that it opens whole"
