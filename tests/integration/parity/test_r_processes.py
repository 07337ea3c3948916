"""R tests that need a separate process. See python-package/tests/robustness for Python's."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="requires fork and /proc")

FORK_HELPER = """
run_in_fork <- function(callback) {
  job <- parallel::mcparallel(callback())
  result <- parallel::mccollect(job, wait = FALSE, timeout = 300)
  if (is.null(result)) tools::pskill(job$pid, tools::SIGKILL)
  result[[1]]
}
"""


def test_single_thread_option_starts_no_threads_and_fork_does_not_deadlock(r_runner):
    r_runner.run_script(
        FORK_HELPER
        + """
        compute_gains <- function(threads) {
          log <- simulate_search_log(9000, threads = threads)
          audience <- as_audience(log$events, log$behaviour, threads = threads)
          cross_validate(audience, 5, 2, iterations = 2, threads = threads)$gains
        }
        count_threads <- function() length(dir("/proc/self/task"))
        invisible(simulate_search_log(10, threads = 1))
        before <- count_threads()
        expected <- compute_gains(1)
        stopifnot(
          count_threads() == before, identical(compute_gains(2), expected), count_threads() > before
        )
        stopifnot(identical(run_in_fork(function() compute_gains(2)), expected))
        forked_gains <- parallel::mclapply(2:3, compute_gains, mc.cores = 2)
        stopifnot(identical(forked_gains, list(expected, expected)))
        """
    )


def test_rds_objects_give_identical_results_in_new_process(r_runner):
    r_runner.run_script("""
        search <- simulate_search_log(1000)
        audience <- as_audience(search$events, search$behaviour)
        model <- fit_lda(audience, 3, "online", 1)
        study <- cross_validate(audience, 3, 2, iterations = 2)
        plan <- plan_targeting(audience, 3, folds = 2, iterations = 2)
        log <- as_impression_log(simulate_display_log(2000)$impressions)
        policy <- fit_caps(log, cpm = 1, click_value = 0.4)
        regression_policy <- fit_caps(log, method = "regression", regressor = "linear", folds = 0)
        calls <- quote(list(
          memberships(model, audience), update_lda(model, audience), study_ads(study),
          score_users(plan, audience), predict_caps(policy, log),
          predict_caps(regression_policy, log)
        ))
        expected <- eval(calls)
        saveRDS(mget(ls()), "objects.rds")
    """)
    r_runner.run_script('with(readRDS("objects.rds"), stopifnot(identical(eval(calls), expected)))')


def test_repeated_fits_do_not_leak_memory(r_runner):
    output = r_runner.run_script("""
        rows <- simulate_search_log(200)$behaviour
        measure_memory_after_fits <- function(fit_count) {
          for (fit_index in seq_len(fit_count)) {
            method <- c("gibbs", "online", "variational")[fit_index %% 3 + 1]
            fit_lda(rows, 20, method, 1, seed = fit_index, threads = 1)
            if (fit_index %% 100 == 0) used <- gc()[, "used"]
          }
          c(4096 * scan("/proc/self/statm", quiet = TRUE)[2], used)
        }
        invisible(measure_memory_after_fits(200))
        before <- measure_memory_after_fits(200)
        cat(measure_memory_after_fits(1000) - before)
    """)
    resident_bytes, cons_cells, vector_cells = map(float, output.split())
    # One model exceeds 10,000 bytes, so leaking 1,000 models would exceed this bound.
    assert resident_bytes < 2_000_000
    assert cons_cells < 500
    assert vector_cells < 2000
