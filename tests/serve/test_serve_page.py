"""The page, in a real browser."""

import numpy as np
import pytest
from browser import browsing, until, use_the_page
from harness import lopsided
from served import Link, serving, write_volumes


@pytest.fixture
def tab():
    with browsing() as opened:
        yield opened
        assert not opened.errors


def test_a_user_explores_and_downloads(tab):
    write_volumes()
    with serving("lumps.npy", "other.npy") as server:
        link = Link(server.port)
        tab.open(server.url.replace(f":{server.port}/", f":{link.port}/"), 760, 520)

        def reconnect():
            tab.run("$('.at-rest.large').classList.remove('at-rest')")
            link.cut()

        use_the_page(tab, reconnect)
        sources = tab.run("performance.getEntriesByType('resource').map((each) => each.name)")
        assert sources and all(f":{link.port}/{server.token}/" in name for name in sources)


def test_touch_slices_settings_time_and_names(tab):
    name = "<img src=x onerror=alert(1)>"
    np.save(f"{name}.npy", np.stack([np.roll(lopsided(), t, 2) for t in range(3)]).astype("u1"))
    with serving(f"{name}.npy", "--order", "tzyx", "--root", ".") as server:
        tab.open(server.url, 1010, 400)
        first = tab.picture()
        assert tab.run("$('.layers .item span').textContent") == name

        (x, y), zoom = tab.place(".large canvas"), float(tab.value("zoom"))
        tab.touch([(x, y)], [(x + 30, y)], [(x + 60, y)])
        turned = tab.picture(unlike=first)
        tab.touch([(x - 80, y), (x + 80, y)], [(x - 40, y), (x + 40, y)])
        zoomed = tab.picture(unlike=turned)
        assert float(tab.value("zoom")) == pytest.approx(zoom / 2, rel=0.02)
        tab.drag((x, y), right=30, button="right")
        panned = tab.picture(unlike=zoomed)

        depth = "$('[data-pane=\"1\"] .depth').textContent"
        before, over_slice = tab.run(depth), tab.place("[data-pane='1'] canvas")
        tab.mouse("mouseMoved", *over_slice)
        tab.wait("$('.probe').textContent.startsWith('Value')")
        tab.mouse("mouseWheel", *over_slice, deltaX=0, deltaY=200)
        until(lambda: tab.run(depth) != before, "the next slice")

        tab.click("[data-setting=mode] button:nth-child(2)")
        projected = tab.picture(unlike=panned)
        tab.drag(tab.place(".timeline [type=range]", across=0.99))
        tab.picture(unlike=projected)
        tab.wait("$('.timeline span').textContent === '2 / 2'")

        tab.click(".toolbar button")
        tab.wait("$('dialog .list').textContent.includes('<img')")
        assert not tab.run("!!$('img')")


def test_a_set_up_of_lights_is_chosen_from_a_list(tab):
    write_volumes()
    with serving("lumps.npy", "--mode=path", "--samples=1") as server:
        tab.open(server.url, 760, 520)
        first, names = tab.picture(), "$('[data-setting=environment] select')"
        tab.run(f"Object.assign({names}, {{value: 'dusk'}}).onchange()")
        tab.picture(unlike=first)
        assert tab.value("environment") == "dusk"
