"""The map of the issues in Chromium with no GPU, from a local file: first every control on a small
study with hostile titles, then the time that a frame takes at 20,000 points.
"""

import json
import random
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Page, expect

from common import browser, new_study, require, scratch

HOSTILE = "<img src=x onerror=alert(1)></script>"
SUBJECTS = 40
# Zooms in and out again, and returns the milliseconds that each frame's drawing took.
TIME_FRAMES = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const times = [];
  for (let step = 0; step < 40; step++) {
    let start;
    requestAnimationFrame(() => { start = performance.now(); });
    const deltaY = step < 20 ? -40 : 40;
    document.getElementById("map-canvas").dispatchEvent(
      new WheelEvent("wheel", { deltaY, clientX: 600, clientY: 600 }));
    await frame();
    times.push(performance.now() - start);
  }
  return times;
}"""


def invented_issues(count: int) -> Iterator[dict[str, Any]]:
    draw = random.Random(1)
    for number in range(1, count + 1):
        subject = number % min(SUBJECTS, count // 30)
        words = [f"word{subject}x{draw.randrange(30)}" for _ in range(8)]
        yield {
            "html_url": f"https://github.com/o/r{number % 3}/issues/{number}",
            "number": number,
            "title": f"subject{subject} {' '.join(words)} {HOSTILE if number == 7 else ''}",
            "body": "",
        }


@contextmanager
def open_map(chromium: Browser, count: int) -> Iterator[Page]:
    with scratch() as folder:
        issues = folder / "issues.jsonl"
        issues.write_text("\n".join(map(json.dumps, invented_issues(count))))
        with new_study(files=[issues]) as study:
            study.edit_protocol('embedding = "onnx"', 'embedding = "lexical"\nruns = 2')
            study.run("cluster", "--all")
            study.run("run")
            page = chromium.new_page(viewport={"width": 1300, "height": 1000})
            faults: list[str] = []
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(error.message))
            page.on("dialog", lambda dialog: faults.append(dialog.message))
            page.on("request", lambda r: None if r.url[:5] == "file:" else faults.append(r.url))
            page.goto((study.root / "site" / "clusters.html").as_uri())
            expect(page.locator("#map-status")).to_have_text(f"{count:,} issues")
            yield page
            require(not faults, f"the page logged or fetched {faults}")


def picture(page: Page) -> Any:
    return page.evaluate(
        """async () => {
          for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
          return document.getElementById("map-canvas").toDataURL();
        }"""
    )


def check_view(page: Page) -> None:
    whole = picture(page)
    page.locator("#map-canvas").hover()
    page.mouse.wheel(0, -200)
    zoomed = picture(page)
    require(zoomed != whole, "the wheel does not zoom")
    page.locator("#map-canvas").press("ArrowLeft")
    require(picture(page) != zoomed, "the arrow keys do not move the map")
    page.get_by_role("button", name="Reset").click()
    require(picture(page) == whole, "Reset does not show the whole map")


def check_colours(page: Page) -> None:
    offered = page.locator("#map-colouring option").all_inner_texts()
    wanted = {"cluster", "class", "resource category", "repository", "human label"}
    require(wanted <= set(offered), f"the colourings are only {offered}")
    by_cluster = picture(page)
    page.select_option("#map-colouring", "repository")
    require(picture(page) != by_cluster, "the colours do not change")
    page.locator("#map-legend button", has_text="o/r1").click()
    expect(page.locator("#map-status")).to_have_text("40 of 120 issues")
    page.select_option("#map-colouring", "cluster")


def check_finding_an_issue(page: Page) -> None:
    page.fill("#map-search", "ONERROR r1")
    expect(page.locator("#map-status")).to_have_text("1 of 120 issues")
    page.locator("#map-results li", has_text=HOSTILE).hover()
    ring = page.locator("#map-ring").bounding_box()
    assert ring
    middle = (ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2)
    page.mouse.move(0, 0)
    expect(page.locator("#map-card")).to_be_hidden()
    page.mouse.move(*middle)
    expect(page.locator("#map-card")).to_contain_text(HOSTILE)
    page.evaluate("() => { window.open = (address) => { window.opened = address; }; }")
    page.mouse.click(*middle)
    opened = page.evaluate("window.opened")
    require(opened == "https://github.com/o/r1/issues/7", f"a click opened {opened}")
    page.locator("#map-results").get_by_role("link", name="evidence").click()
    expect(page.locator("#issue")).to_contain_text(HOSTILE)


def main() -> None:
    with browser() as chromium:
        with open_map(chromium, 120) as page:
            check_view(page)
            check_colours(page)
            check_finding_an_issue(page)
        print("zoom, move, colours, search, hover and click work, and titles stay text")
        with open_map(chromium, 20_000) as page:
            times = page.evaluate(TIME_FRAMES)
        print(f"20,000 points: {statistics.median(times):.1f} ms a frame, at most {max(times):.1f}")


if __name__ == "__main__":
    main()
