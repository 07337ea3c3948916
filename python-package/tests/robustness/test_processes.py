"""Thread safety, fork safety, pickling across processes, and memory leaks."""

import gc
import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import adsegment
from adsegment import InputError, fit_lda
from adsegment._database import Database

requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="requires fork and /proc")


@requires_linux
def test_fork_after_multithreaded_call_does_not_deadlock(run_python_script):
    output = run_python_script("""
        import multiprocessing
        simulate_search_log(9000).behaviour.to_csv("behaviour.csv")

        def run_job(_):
            return fit_lda("behaviour.csv", 5, iterations=2, threads=2).totals

        expected = run_job(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map_async(run_job, [1, 2]).get(300) == [expected] * 2)
    """)
    assert output == "True"


@requires_linux
def test_first_import_in_child_after_parent_openmp_does_not_deadlock(run_python_script):
    output = run_python_script(
        """
        import ctypes, multiprocessing

        def run_job(_):
            import adsegment
            return len(adsegment.simulate_search_log(9000, threads=2).truth)

        # Start a libgomp thread pool before the fork, as another extension module would.
        noop_callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
        ctypes.CDLL("libgomp.so.1").GOMP_parallel(noop_callback, None, 2, 0)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map_async(run_job, [1]).get(300))
        """,
        prelude="",
    )
    assert output == "[9000]"


def test_error_reports_first_invalid_row_for_any_thread_count():
    rows = pd.DataFrame({"user": np.arange(1, 1_000_001), "token": 1, "count": 1})
    rows.loc[700_000::1000, "count"] = -1
    for threads in 1, 2, 8:
        with pytest.raises(InputError, match="row 700001: -1 is negative"):
            fit_lda(rows, 2, threads=threads)


def test_single_thread_option_uses_only_calling_thread():
    def run_workflows():
        log = adsegment.simulate_search_log(9000, threads=1)
        audience = adsegment.as_audience(log.events, log.behaviour, threads=1)
        adsegment.cross_validate(audience, 20, 2, iterations=4, threads=1)
        adsegment.plan_targeting(audience, 20, folds=2, method="online", iterations=1, threads=1)
        impressions = adsegment.simulate_display_log(threads=1).impressions
        log = adsegment.as_impression_log(impressions, threads=1)
        adsegment.compare_caps(log, "2024-03-01", cpm=1, click_value=1, threads=1)

    process_seconds, thread_seconds = time.process_time(), time.thread_time()
    run_workflows()
    process_seconds, thread_seconds = (
        time.process_time() - process_seconds,
        time.thread_time() - thread_seconds,
    )
    assert process_seconds < 1.1 * thread_seconds


def test_thread_count_is_passed_to_duckdb(tmp_path, monkeypatch):
    query, thread_counts = Database.run_query, set()

    def query_and_record_threads(database, sql):
        result = query(database, sql)
        thread_counts.add(query(database, "SELECT current_setting('threads')")[0].values[0])
        return result

    monkeypatch.setattr(Database, "run_query", query_and_record_threads)
    (tmp_path / "rows.csv").write_text("user,token\n1,tent\n")
    fit_lda(tmp_path / "rows.csv", 2, min_users=1, threads=1)
    assert thread_counts == {1}


def test_concurrent_calls_give_identical_results(audience):
    def compute_gains(_):
        return adsegment.cross_validate(audience, 4, 2, iterations=2, threads=2).gains

    with ThreadPoolExecutor(4) as pool:
        for actual in pool.map(compute_gains, range(4)):
            pd.testing.assert_frame_equal(actual, compute_gains(0), check_exact=True)


def test_pickled_objects_give_identical_results_in_new_process(
    audience, model, run_python_script, tmp_path
):
    log = adsegment.as_impression_log(adsegment.simulate_display_log(2000).impressions)
    objects = {
        "audience": audience,
        "model": model,
        "online": fit_lda(audience, 3, "online", 1),
        "study": adsegment.cross_validate(audience, 3, 2, iterations=2),
        "plan": adsegment.plan_targeting(audience, 3, folds=2, iterations=2),
        "log": log,
        "policy": adsegment.fit_caps(log, cpm=1, click_value=0.4),
    }
    expression = """[
        memberships(model, audience), topic_matrix(update_lda(online, audience)), study_ads(study),
        score_users(plan, audience), predict_caps(policy, log)]"""
    (tmp_path / "objects").write_bytes(pickle.dumps(objects))
    run_python_script(f"""
        import pandas as pd
        globals().update(pd.read_pickle("objects"))
        pd.to_pickle({expression}, "tables")
    """)
    expected = eval(expression, vars(adsegment) | objects)
    for actual, table in zip(pd.read_pickle(tmp_path / "tables"), expected, strict=True):
        pd.testing.assert_frame_equal(actual, table, check_exact=True)


@requires_linux
def test_repeated_fits_do_not_leak_memory(log):
    rows = log.behaviour.query("user <= 200")

    def measure_memory_after_fits(fit_count):
        for fit_index in range(fit_count):
            fit_lda(
                rows,
                20,
                ["gibbs", "online", "variational"][fit_index % 3],
                1,
                seed=fit_index,
                threads=1,
            )
        gc.collect()
        # Clear the type attribute cache, which holds references to attribute names.
        sys._clear_internal_caches()
        page_count = int(Path("/proc/self/statm").read_text().split()[1])
        return np.array([page_count * 4096, sys.getallocatedblocks()])

    before = measure_memory_after_fits(100)
    resident_bytes, allocated_blocks = measure_memory_after_fits(1000) - before
    # One model exceeds 10,000 bytes, so leaking 1,000 models would exceed this bound.
    assert resident_bytes < 2_000_000
    assert allocated_blocks < 300
