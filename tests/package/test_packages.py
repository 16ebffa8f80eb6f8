"""What `cmake --install`, the tarball and the .deb give, away from the checkout."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from harness import PROGRAM, ROOT, info, lopsided, read_png, render, run, sample
from installed import BUILD, call, not_sanitized, only
from PIL import Image

from formats.container_writers import fits, hdf5

pytestmark = not_sanitized

FIGURE = ["demo", "--size=160x120", "--tf=viridis", "--axes", "--scale-bar", "--backend=cpu"]


def pack(generator, folder):
    missing = re.search('MISSING_LICENCES "(.+)"', (BUILD / "CPackConfig.cmake").read_text())
    if missing:
        pytest.skip(f"a package needs the licence of each library; set {missing[1]}")
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)


@pytest.fixture(scope="session")
def from_tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    pack("TGZ", folder)
    call("tar", "-C", folder, "-xf", only(folder, "*.tar.gz"))
    return only(folder, "voxmarch-*/bin").parent


@pytest.fixture(scope="session")
def deb(tmp_path_factory):
    if not all(map(shutil.which, ["dpkg-shlibdeps", "file"])):
        pytest.skip("Debian's packaging tools are not installed")
    folder = tmp_path_factory.mktemp("deb")
    pack("DEB", folder)
    return only(folder, "*.deb")


@pytest.fixture(scope="session")
def from_deb(deb):
    call("dpkg-deb", "--extract", deb, deb.parent / "root")
    return deb.parent / "root/usr"


@pytest.fixture(params=["prefix", "from_tarball", "from_deb"])
def tree(request):
    return request.getfixturevalue(request.param)


def test_it_renders_with_its_own_presets_and_font(tree):
    call(tree / "bin/voxmarch", *FIGURE, "-o", "installed.png")
    assert np.array_equal(read_png("installed.png"), render(*FIGURE))


def test_no_file_names_the_checkout(from_tarball):
    files = [path for path in from_tarball.rglob("*") if path.is_file()]
    places = [bytes(ROOT / "assets"), bytes(ROOT / "shaders"), bytes(ROOT / "src/include")]
    places += [bytes(BUILD) + end for end in (b"/", b":", b"\0")]
    assert files and not [path for path in files if any(p in path.read_bytes() for p in places)]


def test_it_holds_all_that_was_built(tree):
    wanted = ["bin/voxmarch", "include/voxmarch.h", "lib*/**/libvoxmarch.so.0"]
    wanted += ["lib*/**/voxmarch.pc", "lib*/**/voxmarch-config.cmake", "share/man/*/voxmarch.1*"]
    wanted += ["share/bash-*/*/voxmarch", "share/zsh/*/_voxmarch", "share/fish/*/voxmarch.fish"]
    optional = {
        "voxmarch-mpi": ["bin/voxmarch-mpi"],
        "voxmarch-serve": ["bin/voxmarch-serve"],
        "voxmarch-viewer": ["bin/voxmarch-viewer", "**/voxmarch.desktop", "**/apps/voxmarch.png"],
    }
    wanted += [part for name in optional if (BUILD / name).exists() for part in optional[name]]
    helpers = [f"voxmarch-{name}" for name in ("denoise", "dicom", "fits", "hdf5")]
    built = [path for name in (*helpers, "voxmarch-*.so") for path in BUILD.glob(name)]
    wanted += [f"libexec/voxmarch/{path.name}" for path in built]
    assert [pattern for pattern in wanted if not list(tree.glob(pattern))] == []


def test_it_finds_its_dicom_decoder(tree):
    if not (BUILD / "voxmarch-dicom").exists():
        pytest.skip("this build has no GDCM")
    series = sample("formats/dicom/series_j2k")
    assert json.loads(call(tree / "bin/voxmarch", "info", series, "--json")) == info(series)


def test_it_finds_its_modules(tree):
    Image.new("L", (4, 3), 7).save("a.tif", compression="tiff_lzw")
    expected = info("a.tif")
    assert json.loads(call(tree / "bin/voxmarch", "info", "a.tif", "--json")) == expected
    heavy = "libtiff|libjpeg|libhdf5|libcfitsio|libcurl|libblosc"
    assert not re.search(heavy, call("ldd", tree / "bin/voxmarch"))


@pytest.mark.parametrize("write", [hdf5, lambda values: fits(values, tiles="RICE_1")])
def test_it_finds_its_readers_of_arrays(tree, write):
    path = write(np.arange(24, dtype="i2").reshape(2, 3, 4))
    expected = info(path)
    assert json.loads(call(tree / "bin/voxmarch", "info", path, "--json")) == expected


def test_it_renders_layers_from_a_store(tree):
    np.save("a.npy", np.stack([lopsided(), lopsided()[::-1]]).astype("u1"))
    run("convert", "a.npy", "--order=czyx", "-o", "a.zarr")
    words = ["a.zarr", "--channels=all", "--size=80x60", "--backend=cpu"]
    call(tree / "bin/voxmarch", *words, "-o", "installed.png")
    assert np.array_equal(read_png("installed.png"), render(*words))
    assert not np.array_equal(read_png("installed.png"), render(*words, "--channels=0"))


def test_a_missing_module_is_named():
    Image.new("L", (4, 3)).save("a.tif")
    info("a.tif")
    done = subprocess.run([shutil.copy(PROGRAM, "./alone"), "info", "a.tif"], capture_output=True)
    if done.returncode == 0:
        pytest.skip("voxmarch is installed under the configured prefix")
    assert re.search(rb"TIFF needs voxmarch-tiff-.*install voxmarch again", done.stderr)


def test_the_library_exports_its_header_and_nothing_else(prefix):
    library = only(prefix, "**/libvoxmarch.so")
    assert "[libvoxmarch.so.0]" in call("readelf", "--dynamic", library)
    exported = {
        line.split()[-1] for line in call("nm", "-D", "--defined-only", library).splitlines()
    }
    header = (prefix / "include/voxmarch.h").read_text()
    assert exported == set(re.findall(r"^VXM_API [^(]*?(vxm_\w+)\(", header, re.MULTILINE))


def test_the_deb_needs_libtiff_but_no_display(deb, from_deb):
    needed = call("dpkg-deb", "--field", deb, "Depends")
    assert "libjson-c" in needed and not re.search("libgl|libx11|mpi", needed)
    assert "libtiff" in needed or not list(BUILD.glob("voxmarch-tiff-*.so"))
    assert "libhdf5" in needed or not (BUILD / "voxmarch-hdf5").exists()
    if (from_deb / "bin/voxmarch-viewer").exists():
        assert "libglfw" in call("dpkg-deb", "--field", deb, "Recommends")


def test_the_deb_carries_the_licences(from_deb):
    documents = from_deb / "share/doc/voxmarch"
    assert (documents / "copyright").read_text() == (ROOT / "LICENSE").read_text()
    assert "Bitstream" in (documents / "licences/dejavu.txt").read_text()


def test_the_desktop_entry_is_valid(prefix):
    if not (BUILD / "voxmarch-viewer").exists():
        pytest.skip("this build has no viewer")
    assert call("desktop-file-validate", only(prefix, "**/voxmarch.desktop")) == ""
