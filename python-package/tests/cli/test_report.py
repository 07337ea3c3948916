"""Rendering of report.html in offline Chromium."""

import shutil

import pandas as pd
import pytest

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)></table><script>alert(2)</script>$\\frac{&amp;{{7*7}}"


@pytest.fixture
def open_report(tmp_path):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "This test needs chromium. `make check` installs it."
    browser_messages = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(offline=True)
        page.on("console", lambda message: browser_messages.append(message.text))
        page.on(
            "dialog", lambda dialog: (browser_messages.append(dialog.message), dialog.dismiss())
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def open_and_check_report(sections):
            page.goto((tmp_path / "report.html").as_uri())
            assert requests == [page.url]
            assert page.locator("section").evaluate_all("all => all.map(s => s.id)") == sections
            widths = page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)")
            assert len(widths) == 3
            assert min(widths) > 300
            assert page.locator("script").count() == 0
            page.set_viewport_size({"width": 375, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") == 375
            return page

        yield open_and_check_report
    assert browser_messages == []


def test_segment_report_renders_results_and_escapes_markup(run_command, tmp_path, log, open_report):
    events = log.events.assign(ad=MARKUP + log.events.ad.astype(str))
    events.loc[:2, "user"] = 0
    behaviour = log.behaviour
    events.to_csv(tmp_path / "<b>.csv", index=False)
    behaviour.assign(token=MARKUP + behaviour.token.astype(str)).to_csv(
        tmp_path / "words.csv", index=False
    )
    assert run_command("segment", tmp_path / "<b>.csv", tmp_path / "words.csv", "--k=2,6") == 0

    page = open_report(["recommendation", "plots", "segments", "audiences", "dropped", "settings"])
    gain = pd.read_csv(tmp_path / "gains.csv").query("k == 6 and reach == 0.2").iloc[0]
    expected_text = f"{gain.lift:+.0%} (95% interval {gain.lower:+.0%} to {gain.upper:+.0%})"
    assert expected_text in page.inner_text("#recommendation")
    assert MARKUP in page.inner_text("#segments")
    assert set(page.locator("#audiences bdi").all_inner_texts()) == set(events.ad)
    assert "unknown user\t0\t0\t3\t0" in page.inner_text("#dropped")
    assert "<b>.csv" in page.inner_text("#settings")


def test_cap_report_renders_results_and_escapes_markup(run_command, tmp_path, open_report):
    impressions = pd.read_csv("impressions.csv")
    impressions.assign(campaign=MARKUP + impressions.campaign.astype(str)).to_parquet(
        tmp_path / "log.parquet"
    )
    assert (
        run_command("cap --cpm=1 --click-value=0.4 --method=profit", tmp_path / "log.parquet") == 0
    )

    page = open_report(
        ["recommendation", "campaigns", "caps", "plots", "methods", "dropped", "settings"]
    )
    row = pd.read_csv(tmp_path / "comparison.csv", index_col="method").loc["profit"]
    expected_text = f"{row.gain:+.2f} (95% interval {row.lower:+.2f} to {row.upper:+.2f})"
    assert expected_text in page.inner_text("#recommendation")
    campaigns, rules = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("campaigns", "caps"))
    shown_campaigns = page.locator("#campaigns td:first-child").all_inner_texts()
    assert shown_campaigns == campaigns.campaign.tolist()
    rules = rules[rules.campaign.isin(campaigns.campaign[campaigns.use_rules])]
    assert page.locator("#caps td:first-child").all_inner_texts() == rules.rule.tolist()
