"""Audiences against simple baselines, and the coverage of their intervals: docs/plans.md."""

import runpy
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
lazy import lightgbm

import adsegment
from bench.config import THREADS, require_shared_path, scale_k, select_size
from bench.inputs import read_public_tables
from bench.markdown import print_note, print_records

REACH = 0.2
SECONDS_PER_DAY = 86_400
CRITEO_SPLIT = 15 * SECONDS_PER_DAY
CRITEO_COLUMNS = {"uid": "user", "campaign": "ad", "click": "clicks", "timestamp": "time"}
CRITEO_TOKEN_COLUMNS = [f"cat{number}" for number in range(1, 10)]
# Maps a data set to (k, seed count).
PUBLIC_SETTINGS = {"completejourney": (10, 10), "msweb": (40, 1)}
# (leaf count, round count).
LIGHTGBM_GRID = select_size([(4, 50), (4, 150), (8, 50), (8, 150), (31, 50)], smoke=[(4, 5)])


def get_gains(result: Any) -> pd.DataFrame:
    gains = result.gains[result.gains.reach == REACH]
    return gains.set_index("method") if "method" in gains else gains


def format_change(row: pd.Series, column: str, prefix: str = "") -> str:
    return f"{row[column]:+.1%} ({row[prefix + 'lower']:+.1%} to {row[prefix + 'upper']:+.1%})"


def compute_dropped_share(audience: Any) -> float:
    return float(1 - adsegment.clean_audience(audience).n_users / audience.n_users)


def read_criteo() -> pd.DataFrame:
    path = require_shared_path("data/criteo/impressions.tsv.gz")
    log = pd.read_csv(path, sep="\t").rename(columns=CRITEO_COLUMNS)
    return log[log.user % select_size(1, smoke=10) == 0]


def compute_changes(pairs: pd.DataFrame, weights: Any) -> dict[str, str]:
    """Return the lift and the change in CPC of selecting `weights` of `pairs`, as in studies.md."""
    groups = pairs.groupby(["ad", "fold"])
    shares = pairs.impressions / groups.impressions.transform("sum")
    divisors = 1 - (shares**2).groupby([pairs.ad, pairs.fold]).transform("sum")
    ratios = {}
    for column in ("clicks", "cost"):
        residuals = pairs[column] - shares * groups[column].transform("sum")
        selected = (weights * pairs[column])[divisors > 1e-9].sum()
        ratios[column] = selected / (
            selected - (weights * residuals / divisors)[divisors > 1e-9].sum()
        )
    return {
        "reach": f"{np.average(weights, weights=pairs.impressions):.1%}",
        "CTR": f"{ratios['clicks'] - 1:+.1%}",
        "CPC": f"{ratios['cost'] / ratios['clicks'] - 1:+.1%}",
    }


def select_top_scores(pairs: pd.DataFrame, scores: Any) -> pd.Series:
    """Return the weights that select the top `REACH` of each ad and fold, with ties in part."""
    keys = ["ad", "fold", "score"]
    rows = pairs.assign(score=scores)
    tied = rows.groupby(keys).impressions.sum()
    groups = tied.groupby(keys[:2])
    weights = ((groups.cumsum() - (1 - REACH) * groups.transform("sum")) / tied).clip(0, 1)
    return rows.join(weights.rename("weight"), keys).weight


def refit_without_folds(log: pd.DataFrame, pairs: pd.DataFrame, objective: Any) -> pd.DataFrame:
    """Return each pair's score and weight, from a plan that never saw the pair's fold."""
    history = log[log.time < CRITEO_SPLIT]
    results = []
    for _, held_out in pairs.groupby("fold"):
        training_log = log[~log.user.isin(held_out.user)]
        audience = adsegment.as_audience(
            training_log, split=CRITEO_SPLIT, token_columns=CRITEO_TOKEN_COLUMNS
        )
        plan = adsegment.plan_targeting(audience, 10, folds=2, objective=objective, threads=THREADS)
        scores = adsegment.score_users(
            plan,
            events=history[history.user.isin(held_out.user)],
            attributes=held_out[["user"]].drop_duplicates(),
        )
        rows = held_out[["user", "ad"]].merge(scores, how="left").merge(plan.ads, how="left")
        distances = np.log(rows.score / rows.min_score)
        weights = rows.tie_fraction.where(distances.abs() <= 0.02, (distances > 0).astype(float))
        rows = rows.assign(score=rows.score.fillna(0), weight=weights.where(rows.score > 0, REACH))
        results.append(rows.set_index(held_out.index))
    return pd.concat(results).sort_index()


def compute_history_features(log: pd.DataFrame, pairs: pd.DataFrame) -> Any:
    """Return the plan's history features and common tokens, as a matrix for LightGBM."""
    history = log[log.time < CRITEO_SPLIT]
    ages = (CRITEO_SPLIT - history.time) / SECONDS_PER_DAY
    history = history.assign(
        impressions=1,
        age=ages,
        click_age=ages.where(history.clicks > 0),
        expected_clicks=history.groupby("ad").clicks.transform("mean"),
        expected_cost=history.groupby("ad").cost.transform("mean"),
    )
    summed = ["impressions", "clicks", "cost", "expected_clicks", "expected_cost"]
    blocks = []
    for keys in (["user"], ["user", "ad"]):
        totals = history.groupby(keys).agg(
            dict.fromkeys(summed, "sum") | {"age": "min", "click_age": "min"}
        )
        totals = totals.assign(
            click_ratio=(totals.clicks + 1) / (totals.expected_clicks + 1),
            cost_ratio=totals.cost / totals.expected_cost,
            price=totals.cost / totals.impressions,
            ad_ctr=totals.expected_clicks / totals.impressions,
        )
        blocks.append(pairs[keys].join(totals, keys)[totals.columns])
    tokens = history.melt("user", ["ad", *CRITEO_TOKEN_COLUMNS]).drop_duplicates()
    names = tokens.variable + "=" + tokens.value.astype(str)
    is_common = names.isin(names.value_counts().index[:512])
    indicators = pd.crosstab(tokens.user[is_common], names[is_common])
    blocks.append(indicators.reindex(pairs.user, fill_value=0))
    return np.hstack([block.to_numpy(np.float32) for block in blocks])


def compute_lightgbm_scores(features: Any, pairs: pd.DataFrame, leaves: int, rounds: int) -> Any:
    scores = np.zeros(len(pairs))
    settings = {"objective": "cross_entropy", "num_leaves": leaves, "learning_rate": 0.05}
    settings |= {"min_data_in_leaf": 50, "num_threads": THREADS, "verbose": -1}
    for fold in pairs.fold.unique():
        is_training = (pairs.fold != fold).to_numpy()
        rows = pairs[is_training]
        totals = rows.groupby("ad")[["clicks", "impressions"]].transform("sum")
        ad_ctrs = (totals.clicks + 3) / (
            totals.impressions + 3 * rows.impressions.sum() / rows.clicks.sum()
        )
        data = lightgbm.Dataset(
            features[is_training],
            rows.clicks / rows.impressions,
            weight=rows.impressions,
            init_score=np.log(ad_ctrs / (1 - ad_ctrs)),
        )
        model = lightgbm.train(settings, data, rounds)
        scores[~is_training] = model.predict(features[~is_training], num_threads=THREADS)
    return scores


def report_criteo() -> None:
    log = read_criteo()
    audience = adsegment.as_audience(log, split=CRITEO_SPLIT, token_columns=CRITEO_TOKEN_COLUMNS)
    rows = []
    for objective in ("ctr", "cpc"):
        plan = adsegment.plan_targeting(audience, 10, objective=objective, threads=THREADS)
        rows += [
            {
                "objective": objective,
                "method": method,
                "reach": f"{row.reach_observed:.1%}",
                "CTR": format_change(row, "lift"),
                "CPC": format_change(row, "cpc_change", "cpc_"),
            }
            for method, row in get_gains(plan).iterrows()
        ]
    print_records("plan.gains on Criteo", rows)
    print_note(f"Cleaning drops {compute_dropped_share(audience):.2%} of users.")

    events = log[log.time >= CRITEO_SPLIT].assign(impressions=1)
    pairs = events.groupby(["user", "ad"], as_index=False)[["impressions", "clicks", "cost"]].sum()
    users = pairs[["user"]].drop_duplicates()
    study = adsegment.evaluate_segments(pairs, users.assign(segment=users.user % 2))
    pairs = pairs.merge(adsegment.study_users(study)[["user", "fold"]])
    weights = {}
    for objective in ("ctr", "cpc"):
        refitted = refit_without_folds(log, pairs, objective)
        weights[f"scores for {objective}, by min_score"] = refitted.weight
        weights[f"scores for {objective}, top of each fold"] = select_top_scores(
            pairs, refitted.score
        )
    features = compute_history_features(log, pairs)
    for leaves, rounds in LIGHTGBM_GRID:
        scores = compute_lightgbm_scores(features, pairs, leaves, rounds)
        weights[f"LightGBM, {leaves} leaves, {rounds} rounds"] = select_top_scores(pairs, scores)
    print_records(
        "Recomputed in pandas",
        [{"selection": name, **compute_changes(pairs, value)} for name, value in weights.items()],
    )


def cluster_users(behaviour: pd.DataFrame, k: int, seed: int) -> pd.DataFrame:
    """Return segments from TF-IDF, SVD and k-means."""
    user_codes, users = pd.factorize(behaviour.user)
    values = np.broadcast_to(behaviour.get("count", 1), len(behaviour)).astype(float)
    counts = csr_array((values, (user_codes, pd.factorize(behaviour.token)[0])))
    reduced = TruncatedSVD(50, random_state=seed).fit_transform(
        TfidfTransformer().fit_transform(counts)
    )
    labels = KMeans(k, n_init=1, random_state=seed).fit_predict(normalize(reduced))
    return pd.DataFrame({"user": users, "segment": labels + 1})


def report_public_data() -> None:
    rows = []
    for name, (full_k, seed_count) in PUBLIC_SETTINGS.items():
        events, behaviour = read_public_tables(name)
        audience, k = adsegment.as_audience(events, behaviour), scale_k(full_k)
        lifts, effective_counts = [], []
        for seed in range(1, select_size(seed_count, smoke=1) + 1):
            plan = adsegment.plan_targeting(audience, k, seed=seed, threads=THREADS)
            peer = adsegment.evaluate_segments(events, cluster_users(behaviour, k, seed), seed=seed)
            lifts.append({**get_gains(plan).lift, "k-means": get_gains(peer).lift.item()})
            effective_counts.append(adsegment.fit_lda(audience, k, seed=seed).effective_segments)
        rows.append(
            {
                "data": name,
                **pd.DataFrame(lifts).mean().sort_index().map("{:+.1%}".format),
                "effective segments": f"{np.mean(effective_counts):.1f}",
                "lowest": f"{min(effective_counts):.1f}",
                "dropped by cleaning": f"{compute_dropped_share(audience):.2%}",
            }
        )
    print_records("Segments, tiers and scores on public data", rows)


def load_simulators() -> dict[str, Any]:
    return runpy.run_path(str(require_shared_path("scenarios/audience_simulators.py")))


def compute_true_study_lift(events: pd.DataFrame, audience: Any, seed: int) -> float:
    """Return the true lift of a plan's segments, within ad and stratum, in `audience`."""
    plan = adsegment.plan_targeting(audience, 8, folds=2, iterations=10, seed=seed)
    rows = events.merge(adsegment.assign_segments(plan, audience)[["user", "segment"]])
    weights = rows[["ad", "segment"]].merge(plan.segments, how="left").fraction.fillna(0)
    baselines = rows.groupby(rows.filter(["ad", "stratum"]).columns.tolist()).true_ctr.transform(
        "mean"
    )
    return float((weights * rows.true_ctr).sum() / (weights * baselines).sum() - 1)


def simulate_case(case: str, affinity: float, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    simulators = load_simulators()
    if case == "date_only":
        events, behaviour, truth = simulators["simulate_date_only_audience"](seed)
        # The simulator has no affinity, so extra clicks are planted. They cause no search.
        is_match = truth.interest.to_numpy()[events.user - 1] - 1 == (events.ad - 1) % 8
        extra_ctrs = (affinity - 1) * events.true_ctr * is_match
        draws = np.random.default_rng([seed, 6]).random(len(events))
        clicks = events.clicks | (draws < extra_ctrs / (1 - events.true_ctr))
        return events.assign(
            clicks=clicks.astype(int), true_ctr=events.true_ctr + extra_ctrs
        ), behaviour
    events, behaviour, _ = simulators[f"simulate_{case}_audience"](seed, affinity=affinity)
    return events.rename(columns={"position": "stratum"}), behaviour


def count_covered_seeds(case: str, affinity: float, seed_count: int) -> int:
    covered_count = 0
    for seed in range(1, seed_count + 1):
        events, behaviour = simulate_case(case, affinity, seed)
        audience = adsegment.clean_audience(adsegment.as_audience(events, behaviour))
        study = adsegment.cross_validate(audience, 8, 2, iterations=10, seed=seed, threads=THREADS)
        [row] = get_gains(study).itertuples()
        true_lift = compute_true_study_lift(events, audience, seed) if affinity > 1 else 0
        covered_count += row.lower <= true_lift <= row.upper
    return covered_count


def report_false_lift() -> None:
    seed_count = select_size(20, smoke=1)
    print_records(
        f"Seeds, of {seed_count}, in which the interval covers the true lift",
        [
            {
                "case": case,
                "no affinity": count_covered_seeds(case, 1, seed_count),
                "affinity 3": count_covered_seeds(case, 3, seed_count),
            }
            for case in ("bot", "position", "date_only")
        ],
    )


def report_null_coverage() -> None:
    simulate_audience = load_simulators()["simulate_audience"]
    rows = []
    for seed in range(1, select_size(100, smoke=1) + 1):
        events, _, _ = simulate_audience(
            seed, 2000, affinity=1, propensity_shape=1e6, base_rate=0.05
        )
        rng = np.random.default_rng([seed, 7])
        events = events.assign(time=rng.random(len(events)), cost=rng.lognormal(0, 1, len(events)))
        audience = adsegment.clean_audience(adsegment.as_audience(events))
        plan = adsegment.plan_targeting(audience, 4, objective="ctr", iterations=10, seed=seed)
        rows.append(get_gains(plan))
    gains = pd.concat(rows)
    coverage = pd.DataFrame(
        {
            name: (gains[f"{prefix}lower"] <= 0) & (gains[f"{prefix}upper"] >= 0)
            for name, prefix in {"CTR": "", "CPM": "cpm_", "CPC": "cpc_"}.items()
        }
    )
    print_records(
        "Coverage with history and no signal",
        coverage.groupby("method").mean().map("{:.0%}".format).reset_index().to_dict("records"),
    )


def report_calibration() -> None:
    simulate_audience = load_simulators()["simulate_audience"]
    rows = []
    for seed in range(1, select_size(5, smoke=1) + 1):
        events, behaviour, _ = simulate_audience(seed, impression_sigma=2)
        audience = adsegment.as_audience(events, behaviour)
        plan = adsegment.plan_targeting(audience, 8, folds=2, seed=seed, threads=THREADS)
        new_events, new_behaviour, _ = simulate_audience(seed + 1000)
        scored = new_events.merge(adsegment.score_users(plan, new_behaviour))
        scored = scored.merge(plan.ads[["ad", "min_score"]])
        selected = scored[scored.score >= scored.min_score]
        rows.append(
            {
                "seed": seed,
                "reach": f"{len(selected) / len(scored):.1%}",
                "score over true CTR": f"{selected.score.sum() / selected.true_ctr.sum() - 1:+.1%}",
            }
        )
    print_records("New users above min_score, after training on very heavy users", rows)
