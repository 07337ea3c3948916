import pandas as pd
import pytest

import adsegment


def test_study_is_identical(r_runner):
    log = adsegment.simulate_search_log(3000)
    study = adsegment.cross_validate(
        adsegment.as_audience(log.events, log.behaviour), [4, 30], iterations=20
    )
    output = r_runner.run_script("""
        log <- simulate_search_log(3000)
        reverse_rows <- function(table) table[rev(seq_len(nrow(table))), ]
        audience <- as_audience(reverse_rows(log$events), reverse_rows(log$behaviour))
        study <- cross_validate(audience, c(4, 30), iterations = 20, threads = 1)
        for (name in c("gains", "summary", "fits")) write_table(study[[name]], name)
        write_table(study_ads(study), "ads")
        print(study)""")
    assert output == f"{study}\n"
    for name in ("gains", "summary", "fits"):
        r_runner.assert_csv_equals(name, getattr(study, name))
    r_runner.assert_csv_equals("ads", adsegment.study_ads(study))


def test_saved_model_gives_identical_memberships_across_languages(r_runner):
    behaviour = adsegment.example_search_log().behaviour
    model = adsegment.fit_lda(behaviour, 20, iterations=20)
    adsegment.save_model(model, r_runner.directory / "python.adseg")
    r_runner.run_script("""
        behaviour <- example_search_log()$behaviour
        write_table(memberships(load_model("python.adseg"), behaviour), "members")
        save_model(fit_lda(behaviour, 20, iterations = 20), "r.adseg")""")
    r_runner.assert_csv_equals("members", adsegment.memberships(model, behaviour))
    r_runner.assert_csv_equals(
        "members",
        adsegment.memberships(adsegment.load_model(r_runner.directory / "r.adseg"), behaviour),
    )


def test_tokenisation_is_identical(r_runner):
    texts = [
        "Straße İstanbul ΟΔΥΣΣΕΥΣ ﬁne \uff26ull l'été e\u0301 x² a_b 3.5",
        "東京スカイツリーのホテル 猫 ｶﾀｶﾅ 서울 호텔",
        "โรงแรมกรุงเทพ हिन्दी समाचार مرحبا بالعالم שלום 🙂 no\u00a0break",
    ]
    rows = {"user": [1, 2, 3], "text": texts}
    r_runner.run_script(
        'model <- fit_lda(read_table("rows"), 2, min_users = 1)\n'
        'write_table(segment_tokens(model, 1000), "tokens")',
        rows=rows,
    )
    model = adsegment.fit_lda(rows, 2, min_users=1)
    r_runner.assert_csv_equals("tokens", adsegment.segment_tokens(model, 1000))


@pytest.mark.parametrize(("name", "k"), [("completejourney", 10), ("msweb", 40)])
def test_public_data_gains_are_identical(r_runner, find_public_data, name, k):
    paths = find_public_data(name)
    r_runner.run_script(f"""
        audience <- as_audience(read.csv("{paths[0]}"), read.csv("{paths[1]}"))
        write_table(cross_validate(audience, {k})$gains, "gains")""")
    r_runner.assert_csv_equals(
        "gains", adsegment.cross_validate(adsegment.as_audience(*map(pd.read_csv, paths)), k).gains
    )
