# Prints a study and a cap policy without suggested packages. Mirrors run_workflows.py.
library(adsegment)

log <- example_search_log()
audience <- clean_audience(as_audience(log$events, log$behaviour))
print(cross_validate(audience, c(4, 8), iterations = 20))
print(plan_targeting(audience, 8, folds = 2, method = "online"))

display_log <- simulate_display_log(5000)
impressions <- as_impression_log(display_log$impressions, display_log$history)
comparison <- compare_caps(impressions, "2024-03-01", cpm = 1, click_value = 0.4)
stopifnot(comparison$gain[comparison$method == "profit"] > 0)
print(fit_caps(impressions, cpm = 1, click_value = 0.4, per = "week", tz = "Europe/Paris"))

# The system library cannot be excluded, so assert that only required namespaces were loaded.
installed <- installed.packages()
required <- tools::package_dependencies("adsegment", installed, recursive = TRUE)[[1]]
allowed <- c("adsegment", required, rownames(installed.packages(priority = "base")))
stopifnot(all(loadedNamespaces() %in% allowed))
