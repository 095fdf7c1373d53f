"""The dashboard in Chromium: what only a browser can show."""

import csv
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from cst2lib import load_recording, load_run

pytestmark = pytest.mark.browser

PATIENCE = 180_000  # ms; the first run of all compiles the kernel
LONG = "/?preset=paper&corpus=builtin&epochs=390&snapshots_per_epoch=1&tolerance=0.0"
SHORT = "preset=quick&corpus=builtin"
CURVE = "document.querySelector('.f1-panel .js-plotly-plot')?.data?.at(-1).x"


@pytest.fixture
def visit(chromium, server):
    """Opens a path as a new visitor. No page may raise an error or ask another host for a thing."""
    contexts, faults = [], []
    expect.set_options(timeout=PATIENCE)

    def note_outsiders(request):
        if not request.url.startswith((server, "data:", "blob:", "file:")):
            faults.append(request.url)

    def open_page(path="/"):
        contexts.append(chromium.new_context(viewport={"width": 1280, "height": 720}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("request", note_outsiders)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path if "://" in path else server + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_role("link", name=name).click()


def points(page, at_least=1):
    page.wait_for_function(f"{CURVE}?.length >= {at_least}")
    return page.evaluate(f"{CURVE}.length")


def shows_points(page, count):
    page.wait_for_function(f"{CURVE}?.length === {count}")


def test_the_first_page_shows_a_recording_on_one_screen_and_rewinds_it(visit):
    page, run = visit(), load_recording("collapse")
    shows_points(page, len(run.snapshots))
    expect(page.locator(".facts")).to_contain_text(re.compile("Recording.*Real.*Our", re.DOTALL))
    expect(page.locator(".f1-panel header")).to_contain_text(f"{run.end.control_f1:.2f}")
    expect(page.locator(".f1-panel")).to_contain_text("93.81")
    expect(page.locator(".nouns-panel")).to_contain_text("6,480")
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollHeight <= e.clientHeight")

    chart, places = page.locator(".f1-panel .js-plotly-plot"), "e => e.layout.yaxis.range"
    chart.evaluate("e => e.querySelector('svg').kept = true")
    before = chart.bounding_box(), chart.evaluate(places)
    page.get_by_label("Rewind").fill("3")
    shows_points(page, 4)
    third = run.snapshots[3]
    expect(page.locator(".accuracy-panel header")).to_contain_text(f"{third.pos_accuracy:.1f} %")
    nouns = page.locator(".nouns-panel table").first.locator("td")
    expect(nouns.nth(4)).to_have_text(f"{third.confusion.count('NNS', 'NN'):,}")
    expect(page.locator(".sentence-panel .word").first).to_be_visible()
    assert (chart.bounding_box(), chart.evaluate(places)) == before
    assert chart.evaluate("e => e.querySelector('svg').kept"), "the chart was rebuilt"

    press(page, "Step")
    shows_points(page, 5)
    page.keyboard.press("PageUp")
    shows_points(page, 4)
    page.get_by_label("Speed").select_option("4")
    press(page, "Play")
    points(page, 8)
    expect(page.locator(".source")).to_have_text("Recording")
    press(page, "Reset")
    shows_points(page, 1)


def test_a_live_curve_grows_pauses_and_outlives_a_reload_while_others_queue(visit):
    page = visit(LONG)
    press(page, "Play")
    grown = points(page, points(page) + 2)
    expect(page.locator(".source")).to_have_text("Live")
    expect(page.locator(".data")).to_have_text("Synthetic data")

    other = visit()
    press(other, "Play")
    expect(other.locator(".status")).to_contain_text("number 1 of 1 in the queue")
    expect(other.locator(".source")).to_have_text("Recording")
    assert points(other) == len(load_recording("collapse").snapshots)
    press(other, "Reset")
    expect(other.locator(".status")).to_contain_text("Play trains it")

    press(page, "Pause")
    expect(page.locator(".source")).to_have_text("Live, paused")
    paused = points(page, grown)
    press(page, "Step")
    shows_points(page, paused + 1)

    page.reload()
    shows_points(page, paused + 1)
    go_to(page, "Where tags go")
    expect(page.locator(".labels")).to_contain_text("Live, paused")
    go_to(page, "Watch it train")
    shows_points(page, paused + 1)
    press(page, "Play")
    points(page, paused + 3)
    press(page, "Reset")
    expect(page.locator(".waiting")).to_contain_text("Press Play")


def test_changed_settings_make_a_link_that_another_visitor_can_open(visit):
    page = visit("/?preset=bottleneck")
    press(page, re.compile("Settings"))
    page.get_by_role("tab", name="Our additions").click()
    page.get_by_label("budget", exact=True).fill("9")
    press(page, "Apply")
    page.wait_for_url(re.compile("budget"))
    assert parse_qs(urlsplit(page.url).query) == {"preset": ["bottleneck"], "budget": ["9.0"]}
    expect(visit(page.url).locator(".summary")).to_have_text("Changed: budget = 9.0")


def test_a_typed_sentence_stays_text_and_the_run_downloads_and_opens_again(visit, tmp_path):
    page = visit(f"/sentence?{SHORT}")
    press(page, "Train quick now")
    box = page.get_by_label("Type any sentence")
    box.fill("PRP$/WP$ <b>x</b> * # =1+1")
    box.press("Enter")
    words = page.locator(".sentence .word")
    expect(words.nth(1)).to_have_text("PRP")
    assert "".join(words.all_inner_texts()) == "PRP$/WP$<b>x</b>*#=1+1"

    go_to(page, "Compare")
    for button in ("Download the run", "Curves as CSV", "Offline replay"):
        with page.expect_download() as download:
            press(page, button)
        download.value.save_as(tmp_path / download.value.suggested_filename)
    run = load_run(tmp_path / "quick-1.cst2")
    rows = csv.DictReader((tmp_path / "quick-1.csv").read_text("utf-8-sig").splitlines())
    assert [float(row["f1"]) for row in rows] == [snapshot.f1 for snapshot in run.snapshots]

    press(page, re.compile("Open a saved run"))
    page.locator("input[type=file]").set_input_files(tmp_path / "quick-1.cst2")
    expect(page.locator(".runs")).to_contain_text("quick, opened")

    replay = visit((tmp_path / "quick-1.html").as_uri())
    shows_points(replay, len(run.snapshots))
    press(replay, "Reset")
    shows_points(replay, 1)
    press(replay, "Play")
    points(replay, 3)


def test_a_network_s_transition_matrix_forms_as_it_is_played(visit):
    page, run = visit("/?preset=net-chunk-sll"), load_recording("net-chunk-sll")
    matrix = "document.querySelector('.transitions-panel .js-plotly-plot')?.data?.[0]"
    for number in (len(run.snapshots) - 1, 1):
        points(page)
        page.get_by_label("Rewind").fill(str(number))
        shows_points(page, number + 1)
        drawn, scores = page.evaluate(matrix), run.snapshots[number].transitions
        labels = [run.labels.index(label) for label in drawn["x"]]
        assert drawn["z"] == [[scores[a][b] for b in labels] for a in labels]
