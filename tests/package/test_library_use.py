"""The manual's example, built in each way that the manual gives."""

import os
import shutil
from pathlib import Path

import pytest
from harness import ROOT, lopsided, psnr, read_png, render
from installed import call, listings, not_sanitized, only
from PIL import Image

pytestmark = not_sanitized


@pytest.fixture(autouse=True)
def _example(tmp_path):
    (tmp_path / "example.c").write_text(listings("c")[0])


def check_example(program, volume, **variables):
    call(program, volume, "example.png", **variables)
    picture = read_png("example.png")
    assert picture[..., :3].max() > 100
    assert psnr(picture, render(volume, "--size=640x480", "--scale-bar")) > 45


def build_with_cmake(project, *options):
    Path("CMakeLists.txt").write_text(project)
    call("cmake", "-B", "build", *options)
    call("cmake", "--build", "build", "--parallel", len(os.sched_getaffinity(0)))


def test_through_pkg_config(prefix, small_volume):
    folder = only(prefix, "**/pkgconfig")
    call("sh", "-c", listings("sh")[0], PKG_CONFIG_PATH=folder)
    check_example("./example", small_volume, LD_LIBRARY_PATH=folder.parent)


def test_the_shared_library_finds_its_modules(prefix):
    first, *rest = map(Image.fromarray, lopsided().astype("u1"))
    first.save("a.tif", save_all=True, append_images=rest)
    render("a.tif")  # which skips the test in a build without TIFF
    folder = only(prefix, "**/pkgconfig")
    call("sh", "-c", listings("sh")[0], PKG_CONFIG_PATH=folder)
    check_example("./example", "a.tif", LD_LIBRARY_PATH=folder.parent)


def test_through_the_cmake_package(prefix, small_volume):
    build_with_cmake(listings("cmake")[0], f"-DCMAKE_PREFIX_PATH={prefix}")
    check_example("build/example", small_volume)


def commit_sources(clone):
    """A repository of the working tree, which may hold changes or be no checkout at all."""
    skipped = shutil.ignore_patterns(".*", "build", "build-*", "tests", "docs")
    shutil.copytree(ROOT, clone, ignore=skipped)
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email="]
    for words in (["init"], ["add", "."], ["commit", "--message=All"]):
        call(*git, *words, GIT_CONFIG_GLOBAL=os.devnull)
    return call(*git, "rev-parse", "HEAD").strip()


def test_through_fetch_content(tmp_path, small_volume):
    commit = commit_sources(tmp_path / "clone")
    project, fetching = listings("cmake")
    fetching = fetching.replace("URL", (tmp_path / "clone").as_uri()).replace("COMMIT", commit)
    project = project.replace("find_package(voxmarch 0.1 REQUIRED)\n", fetching)
    # Neither CUDA nor optimising, which would take most of the time.
    build_with_cmake(project, "-DVOXMARCH_CUDA=OFF", "-DCMAKE_BUILD_TYPE=Debug")
    check_example("build/example", small_volume)
    assert not Path("build/_deps/voxmarch-build/voxmarch").exists()
    call("cmake", "--install", "build", "--prefix", "staged")
    assert not Path("staged").exists()


@pytest.mark.parametrize(
    "compiler",
    [
        "cc -x c -std=c99",
        "c++ -x c++ -std=c++11",
        "clang -x c -std=c99",
        "clang++ -x c++ -std=c++20",
    ],
)
def test_the_header_is_c99_and_cxx(compiler, prefix):
    Path("use").write_text(
        "#include <voxmarch.h>\nint main(void) { return !vxm_default_scene().size[0]; }\n"
    )
    strict = ["-Wall", "-Wextra", "-Werror", "-pedantic-errors"]
    library = only(prefix, "**/libvoxmarch.so").parent
    call(*compiler.split(), *strict, f"-I{prefix}/include", "use", f"-L{library}", "-lvoxmarch")
    call("./a.out", LD_LIBRARY_PATH=library)
