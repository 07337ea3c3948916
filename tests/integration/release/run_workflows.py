"""Prints a study and a cap policy without optional packages. Mirrors run_workflows.R."""

import adsegment

log = adsegment.example_search_log()
audience = adsegment.clean_audience(adsegment.as_audience(log.events, log.behaviour))
study = adsegment.cross_validate(audience, [4, 8], iterations=20)
assert study.gains.query("reach == 0.2").lower.min() > 0
print(study)
print(adsegment.plan_targeting(audience, 8, folds=2, method="online"))

display_log = adsegment.simulate_display_log(5000)
impressions = adsegment.as_impression_log(display_log.impressions, display_log.history)
comparison = adsegment.compare_caps(impressions, "2024-03-01", cpm=1, click_value=0.4)
assert comparison.query("method == 'profit'").gain.item() > 0
print(adsegment.fit_caps(impressions, cpm=1, click_value=0.4, per="week", tz="Europe/Paris"))
