"""Renders report.html, a self-contained file. The templates escape all text."""

import base64
import io
from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
lazy import jinja2
lazy from matplotlib import rc_context
lazy from matplotlib.figure import Figure

import adsegment
from adsegment._call import call_core

# Row limit of each HTML table. The CSV or Parquet outputs contain all rows.
MAX_TABLE_ROWS = 200


def render_segment_report(
    audience: adsegment.Audience,
    study: adsegment.Study,
    plan: adsegment.TargetingPlan,
    tokens: pd.DataFrame,
    settings: Mapping[str, Any],
) -> str:
    segments = tokens[tokens["size"] > 0].groupby(["segment", "size"]).token.agg(list)
    ads = plan.ads.nlargest(MAX_TABLE_ROWS, "impressions")
    selected_segments, selected_lists = (
        table[table.ad.isin(ads.ad)].groupby("ad", observed=True)
        for table in (plan.segments, plan.tiered_segments)
    )
    study_charts = ["lift", "metrics"] if study.gains.k.nunique() > 1 else []
    nearest_reach = plan.gains.reach[(plan.gains.reach - plan.reach).abs().idxmin()]
    return _render_template(
        "segment.html",
        plan=plan,
        recommendation=call_core("recommend_plan", plan=plan),
        used_segment_count=len(segments),
        has_multiple_k=bool(study_charts),
        plots=[_render_chart(plan), *(_render_chart(study, chart) for chart in study_charts)],
        gains=plan.gains[plan.gains.reach == nearest_reach].to_dict("records"),
        segments=segments.reset_index().nlargest(MAX_TABLE_ROWS, "size").to_dict("records"),
        ads=[
            (
                ad,
                list(selected_segments.get_group(ad.ad).itertuples()),
                list(selected_lists.get_group(ad.ad).itertuples()),
            )
            for ad in ads.itertuples()
        ],
        data_statements=call_core("get_statements", x=audience),
        removed=study.removed,
        settings=settings,
    )


def render_cap_report(
    log: adsegment.ImpressionLog,
    recommendation: pd.DataFrame,
    comparison: pd.DataFrame,
    curve: pd.DataFrame,
    policy: adsegment.CapPolicy,
    settings: Mapping[str, Any],
) -> str:
    rules = policy.rules
    if policy.method in ("none", "mean", "static", "campaign"):
        rules = rules.head(0)
    elif policy.method == "profit" and "campaign" in rules:
        rules = rules[rules.campaign.isin(policy.campaigns.campaign[policy.campaigns.use_rules])]
    return _render_template(
        "cap.html",
        campaigns=list(policy.campaigns.head(MAX_TABLE_ROWS).itertuples()),
        recommendation=recommendation,
        comparison=list(comparison.itertuples()),
        plots=[_render_chart(x) for x in (comparison, curve, log)[: 3 if log.n_clicks else 2]],
        policy_statements=call_core("get_statements", x=policy),
        rule_count=len(rules),
        rules=list(rules.nlargest(MAX_TABLE_ROWS, "pairs").sort_index().itertuples()),
        policy=policy,
        data_statements=call_core("get_statements", x=log),
        removed=log.removed,
        settings=settings,
    )


def _render_template(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("adsegment.cli"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"about": _select_statements, "change": _format_change}
    environment.filters |= {
        "integer": "{:,.0f}".format,
        "setting": _format_setting,
        "score": "{:.3g}".format,
    }
    environment.filters |= {
        name: partial(_format_number, name) for name in ("percent", "money", "signed_money")
    }
    return environment.get_template(template).render(version=adsegment.__version__, **values)


def _render_chart(x: Any, type: Any = None) -> dict[str, str]:
    chart = adsegment.as_chart(x, type)
    image = io.BytesIO()
    # A fixed hash salt and no date metadata make the SVG output deterministic.
    with rc_context({"svg.hashsalt": "adsegment"}):
        adsegment.plot(chart, figure=Figure()).savefig(image, format="svg", metadata={"Date": None})
    return {"text": str(chart), "svg": base64.b64encode(image.getvalue()).decode()}


def _select_statements(statements: pd.DataFrame, *subjects: str) -> list[str]:
    return [row.text.strip() for row in statements.itertuples() if row.subject in subjects]


def _format_number(style: str, value: float) -> str:
    return str(call_core(style, value=value))


def _format_change(value: float) -> str:
    return ("+" if value > 0 else "") + _format_number("percent", value)


def _format_setting(value: Any) -> str:
    if isinstance(value, Mapping):
        value = [f"{role}={name}" for role, name in value.items()]
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
