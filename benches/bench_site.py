"""Times the site and its explorer. The argument is a number of issues, or a study at hand."""

import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "checks"))

from common import Study, browser, measure, new_study, scaled_corpus

# From a change of address to the frame after the answer.
TIME_ANSWER = """(fragment) => new Promise((resolve) => {
  const explorer = document.getElementById("explorer");
  const start = performance.now();
  new MutationObserver((_, observer) => {
    if (explorer.ariaBusy !== "false") return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  }).observe(explorer, { attributes: true });
  location.hash = fragment;
})"""

QUESTIONS = [
    "all",
    "q=e",
    "q=slow",
    "q=out+of+memory+llama",
    "q=no-such-word",
    "drop_reason=other-bug",
    "retained=true&cohort=mobile&cohort=embedded&-models=llama",
    "term=GGUF",
    "query=quantization+×+GGUF",
    "rule=cost:+slow",
]


def time_site(study: Study) -> None:
    study.run("run")
    builds = [measure(study.command("report")) for _ in range(3)]
    site = study.root / "site"
    size = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
    seconds = statistics.median(build.seconds for build in builds)
    print(
        f"report: {seconds:.2f} s, {builds[0].peak_mb:.0f} MB of memory, {size / 1e6:.0f} MB written"
    )
    print(
        f"status: {1000 * min(measure(study.command('status')).seconds for _ in range(5)):.0f} ms"
    )
    with browser() as chromium:
        page = chromium.new_page()
        page.goto((site / "index.html").as_uri())
        page.goto((site / "explorer.html").as_uri())
        page.wait_for_selector("#explorer[aria-busy=false]")
        print(f"explorer opens: {page.evaluate('performance.now()'):.0f} ms")
        issue = (page.get_attribute("#results a", "href") or "").removeprefix("#")
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy_ms() -> float:
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return 1000 * float(next(m["value"] for m in metrics if m["name"] == "TaskDuration"))

        for fragment in [*QUESTIONS, issue]:
            before, wall = busy_ms(), page.evaluate(TIME_ANSWER, fragment)
            print(f"{wall:5.0f} ms, {busy_ms() - before:4.0f} ms of main-thread CPU  {fragment}")


def main() -> None:
    argument = sys.argv[1] if len(sys.argv) > 1 else "126290"
    if not argument.isdigit():
        time_site(Study(Path(argument).resolve()))
        return
    with new_study(files=[scaled_corpus(int(argument))]) as study:
        study.edit_protocol('embedding = "onnx"', 'embedding = "lexical"')
        time_site(study)


if __name__ == "__main__":
    main()
