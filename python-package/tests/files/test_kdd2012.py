import numpy as np
import pandas as pd
import pytest

import adsegment


def test_read_kdd2012_matches_pandas_join(tmp_path):
    rng = np.random.default_rng(1)
    row_count = 3000
    log = pd.DataFrame(
        {"clicks": rng.binomial(1, 0.2, row_count), "impressions": 2, "url": 2**64 - 1}
        | {"ad": rng.integers(1, 150, row_count), "advertiser": 1, "depth": 1, "position": 1}
        | {"query": rng.integers(0, 200, row_count), "keyword": 1, "title": 1, "description": 1}
        | {"user": rng.integers(0, 600, row_count)}
    )
    # Query 199 has no row in queryid_tokensid.txt.
    tokens = {query: rng.integers(0, 80, rng.integers(1, 5)) for query in rng.permutation(199)}
    log.to_csv(tmp_path / "training.txt.gz", sep="\t", header=False, index=False)
    lines = [f"{query}\t{'|'.join(map(str, words))}\n" for query, words in tokens.items()]
    (tmp_path / "queryid_tokensid.txt").write_text("".join(lines))
    behaviour = log.assign(token=log["query"].map(tokens)).explode("token").dropna()

    loaded = adsegment.read_kdd2012(tmp_path)
    is_known_user = log.user > 0
    assert loaded.removed.to_numpy().tolist() == [
        ["unknown_user", 0, 0, (~is_known_user).sum(), 0],
        ["no_token", 0, 0, 0, (is_known_user & (log["query"] == 199)).sum()],
    ]
    joined = adsegment.as_audience(log, behaviour)
    cleaned = [adsegment.clean_audience(audience, "kdd2012") for audience in (loaded, joined)]
    assert cleaned[0].n_users == cleaned[1].n_users < loaded.n_users
    # A token that occurs in two queries of one user must be merged into one entry with count 2.
    for weighting in "binary", "count":
        studies = [
            adsegment.cross_validate(audience, 3, weighting=weighting) for audience in cleaned
        ]
        pd.testing.assert_frame_equal(studies[0].summary, studies[1].summary)
        pd.testing.assert_frame_equal(studies[0].fits, studies[1].fits)


def test_multithreaded_read_preserves_query_tokens(write_file, tmp_path):
    tokens = {query: range(query, query + 1 + query % 3) for query in range(400_000)}
    lines = (f"{query}\t{'|'.join(map(str, words))}\n" for query, words in tokens.items())
    write_file("".join(lines), "queryid_tokensid.txt")
    query_ids = range(0, 400_000, 9_973)
    write_file(
        "".join(f"0\t1\t0\t1\t0\t0\t0\t{query}\t0\t0\t0\t7\n" for query in query_ids),
        "training.txt",
    )
    model = adsegment.fit_lda(adsegment.read_kdd2012(tmp_path, threads=4), 2, min_users=1)
    assert list(adsegment.topic_matrix(model)) == [
        word for query in query_ids for word in tokens[query]
    ]


ROW = "0\t1\t9\t20\t3\t1\t1\t0\t4\t5\t6\t7\n"


@pytest.mark.parametrize(
    ("log", "queries", "message"),
    [
        (ROW + "0\t1\t9", "0\t1\n", "line 2 of .* fewer values than the 12 columns"),
        (ROW + ROW.replace("20", "x"), "0\t1\n", "line 2 of .* cannot be read"),
        (ROW, "0\t1\n0\t2\n", "row 2: the query is listed twice"),
        (ROW, "0\t1|2\n1\t3|x\n", "row 2: a token is not a whole number"),
        (ROW, None, r"there is no queryid_tokensid\.txt"),
    ],
)
def test_malformed_files_are_rejected(write_file, tmp_path, log, queries, message):
    write_file(log, "training.txt")
    if queries:
        write_file(queries, "queryid_tokensid.txt")
    with pytest.raises(adsegment.InputError, match=message):
        adsegment.read_kdd2012(tmp_path)
