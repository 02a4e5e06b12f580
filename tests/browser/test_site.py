"""The static site as a visitor meets it: loading, failing, crashing, framed and offline."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import nnplayground.lessons
from nnplayground.site.build import write_site
from tests.browser.driving import button, epoch
from tests.server import eventually
from tests.site_host import StaticHost, run_in

_COLOURS = """canvas => new Set(new Uint32Array(
  canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size"""


def banner(page):
    return page.locator("#site-banner")


def posted(page, address, body):
    ask = "async (given) => (await import('./static/js/core/client.js')).call('POST', ...given)"
    return page.evaluate(ask, [address, body])


def test_the_first_screen_is_there_before_python_and_what_is_pressed_is_kept(site, visit):
    site.line_open.clear()
    page = visit(at=site.url, ready="main.begun")
    eventually(lambda: page.get_by_test_id("boundary").first.evaluate(_COLOURS) > 100)
    expect(page.locator("#activation-about")).not_to_be_empty()
    expect(banner(page)).to_contain_text("Loading")
    expect(page.get_by_role("link", name="API")).to_be_hidden()

    button(page, "Add unit to layer 1").click()
    page.get_by_label("Activation", exact=True).select_option("relu")
    button(page, "Play").click()
    expect(button(page, "Pause")).to_be_visible()
    expect(banner(page)).to_contain_text("What you pressed will happen")

    site.line_open.set()
    page.wait_for_selector("main.live", timeout=120_000)
    eventually(lambda: epoch(page) > 3)
    layers = run_in(page).get()["config"]["layers"]
    assert [(layer["units"], layer["activation"]) for layer in layers] == [(5, "relu"), (2, "relu")]
    expect(banner(page)).to_be_hidden()


@pytest.mark.parametrize("file", ["interpreter.bin", "web.bin", "own.bin"])
def test_a_failed_download_is_explained_and_can_be_tried_again(site, visit, file):
    site.failing.append(file)
    page = visit(at=site.url, ready="main.begun", allow=["503"])
    button(page, "Add unit to layer 1").click()
    button(page, "Play").click()
    expect(banner(page)).to_contain_text("could not be downloaded")
    site.failing.clear()
    button(page, "Try again").click()
    page.wait_for_selector("main.live", timeout=120_000)
    eventually(lambda: epoch(page) > 3)
    assert [layer["units"] for layer in run_in(page).get()["config"]["layers"]] == [5, 2]
    expect(banner(page)).to_be_hidden()


def test_trying_again_finds_the_version_that_replaced_this_one(built_site, visit, tmp_path):
    folder = shutil.copytree(built_site, tmp_path / "site")
    with StaticHost(folder) as host:
        host.failing.append("own.bin")
        page = visit(at=host.url, ready=None, allow=["503", "404"])
        expect(banner(page)).to_contain_text("could not be downloaded")
        host.failing.clear()
        [old] = folder.glob("python-*")
        old.rename(folder / "python-newer")
        index = folder / "index.html"
        index.write_bytes(index.read_bytes().replace(old.name.encode(), b"python-newer"))
        button(page, "Try again").click()
        page.wait_for_selector("main.live", timeout=120_000)
        page.close()  # before its host goes, since it may still be downloading


def test_play_after_compare_while_it_loads_trains_the_copy_and_not_the_run(site, visit):
    site.line_open.clear()
    page = visit(at=site.url, ready="main.begun")
    button(page, "Compare").click()
    button(page, "Play").click()
    site.line_open.set()
    page.wait_for_selector(".pane", timeout=120_000)
    eventually(lambda: epoch(page) > 20)
    assert run_in(page).get()["status"] == "paused"


@pytest.mark.parametrize(("link", "ready"), [("#v=1", "main.begun"), ("#v=1&data=spiral", "#speed[max='7']")])
def test_play_is_kept_while_a_link_loads(site, visit, link, ready):
    site.line_open.clear()
    page = visit(link, at=site.url, ready=ready)
    button(page, "Play").click()
    site.line_open.set()
    page.wait_for_selector("main.live", timeout=120_000)
    eventually(lambda: epoch(page) > 3)


def test_a_lessons_parts_can_be_read_while_it_loads(site, visit):
    site.line_open.clear()
    page = visit("lesson-xor.html", at=site.url, ready="#lesson .stop[aria-current]")
    button(page, "Next part").click()
    expect(page.locator(".lesson-step").nth(1)).to_be_visible()
    site.line_open.set()
    page.wait_for_selector("main.live", timeout=120_000)
    page.wait_for_url("**#part=2")


def test_an_experiments_trials_outlast_the_page(site, visit):
    page = visit("experiments.html", at=site.url, allow=["404"])
    page.get_by_label("Seeds", exact=True).fill("2")
    page.get_by_label("Epochs", exact=True).fill("300")
    button(page, "Run the experiment").click()
    page.wait_for_selector("[data-status=finished]")
    captions = page.locator(".trial .score").all_inner_texts()
    sweep = {"vary": {"width": [2, 3]}, "seeds": 2, "epochs": 20}
    first = posted(page, "sweeps?wait=30", sweep)

    page.reload()
    page.wait_for_selector("[data-status=finished]", timeout=120_000)
    assert page.locator(".trial .score").all_inner_texts() == captions
    # With no wait, the answer comes before any trial has been trained.
    assert posted(page, "sweeps", sweep)["trials"] == first["trials"] != []
    assert posted(page, "sweeps", sweep | {"epochs": 21})["trials"] == []


@pytest.mark.parametrize(
    ("missing", "words"), [("WebAssembly", "needs WebAssembly"), ("DecompressionStream", "too old")]
)
def test_an_unfit_browser_is_told_so(site, visit, missing, words):
    page = visit(
        at=site.url, ready="main.begun", before=lambda page: page.add_init_script(f"delete self.{missing}")
    )
    expect(banner(page)).to_contain_text(words)
    assert not page.workers


def test_a_crashed_worker_starts_again_from_the_last_save(site, visit):
    page = visit(at=site.url, allow=["struck by lightning"])
    run = run_in(page)
    run.train(7)
    weights = run.weights()
    page.workers[0].evaluate("setTimeout(() => { throw new Error('struck by lightning'); })")
    expect(banner(page)).to_contain_text("starting again")
    expect(banner(page)).to_be_hidden(timeout=120_000)
    assert run.weights() == weights
    button(page, "Step").click()
    expect(page.get_by_test_id("epoch")).to_have_text("8")


def test_before_its_scripts_arrive_it_says_only_that_it_is_loading(site, visit):
    def without_scripts(page):
        page.route("**/*.js", lambda route: route.fulfill(body="", content_type="text/javascript"))

    page = visit(at=site.url, ready="main", before=without_scripts)
    expect(page.get_by_role("status").filter(has_text=re.compile(r"\w"))).to_have_text(
        ["Loading…"], use_inner_text=True
    )


def test_a_lesson_works_in_another_sites_frame(site, browser, tmp_path):
    (tmp_path / "index.html").write_text(
        f'<iframe src="{site.url}/embed-one-unit.html" width=1100 height=760></iframe>'
    )
    with StaticHost(tmp_path) as course, browser.new_context() as context:
        page = context.new_page()
        page.goto(course.url.replace("127.0.0.1", "localhost"))
        frame = page.frame_locator("iframe")
        frame.locator("main.live").wait_for(timeout=120_000)
        frame.locator("#show-me").click()
        expect(frame.locator(".then:visible")).to_be_visible()


def test_a_visit_to_the_list_of_lessons_is_enough_to_take_one_offline(built_site, visit):
    with StaticHost(built_site) as host:
        page = visit("lessons.html", at=host.url, ready="main")
        eventually(lambda: page.evaluate("Boolean(navigator.serviceWorker.controller)"), 120)
    page.locator("a[href='lesson-one-unit.html']").first.click()
    page.wait_for_selector("main.live", timeout=120_000)
    page.locator("#show-me").click()
    expect(page.locator(".then:visible")).to_be_visible()


def test_it_works_offline_and_a_new_version_keeps_the_work_and_mixes_no_files(built_site, visit, tmp_path):
    def app_folders(page):
        names = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
        return {part for name in names for part in name.split("/") if part.startswith("app-")}

    folder = shutil.copytree(built_site, tmp_path / "site")
    [first] = (path.name for path in folder.glob("app-*"))
    with StaticHost(folder) as host:
        page = visit(at=host.url)
        run_in(page).train(5)
        weights = run_in(page).weights()
        eventually(lambda: page.evaluate("Boolean(navigator.serviceWorker.controller)"), 120)

    offline = visit("lessons.html", at=host.url, beside=page, ready="main")
    offline.get_by_role("link", name="Experiments").click()
    offline.wait_for_selector("main.live", timeout=120_000)
    offline.close()

    (lessons := tmp_path / "lessons").mkdir()
    shutil.copy(
        Path(nnplayground.lessons.__file__).parent / "courses" / "01-one-unit.md", lessons / "ours.md"
    )
    (folder / "CNAME").write_text("ours.example")
    write_site(folder, lessons)
    [second] = (path.name for path in folder.glob("app-*"))
    assert second != first
    assert (folder / "CNAME").exists()
    with StaticHost(folder, port=host.server_port):
        # The tab that is still open goes on with the old files, which the host no longer has.
        page.get_by_role("tab", name="Health").click()
        expect(page.locator("[data-view=health][aria-busy=false]")).to_be_visible()
        assert app_folders(page) == {first}
        page.reload()
        page.wait_for_selector("main.live", timeout=120_000)
        assert app_folders(page) == {second}
        assert run_in(page).weights() == weights
        page.goto(f"{host.url}/lesson-ours.html")
        page.wait_for_selector("main.live", timeout=120_000)
        page.close()  # before its host goes, since it may still be downloading
