"""Audience segmentation, ad targeting and frequency capping from advertising logs."""

from importlib.metadata import version

from adsegment._call import TokenMatrix
from adsegment._core import InputError
from adsegment.audience import Audience, as_audience, clean_audience
from adsegment.caps import (
    CapPolicy,
    cap_examples,
    compare_caps,
    fit_caps,
    predict_caps,
    rank_features,
)
from adsegment.charts import Chart, as_chart
from adsegment.files import LogFile, log_file, read_kdd2012
from adsegment.impressions import (
    ImpressionLog,
    SimulatedDisplayLog,
    as_impression_log,
    join_events,
    simulate_display_log,
)
from adsegment.lda import (
    LdaModel,
    assign_segments,
    fit_lda,
    memberships,
    perplexity,
    rename_segments,
    segment_tokens,
    topic_matrix,
    update_lda,
)
from adsegment.partitions import PartitionedTable, read_partition
from adsegment.plan import TargetingPlan, plan_targeting, score_users
from adsegment.plotting import plot
from adsegment.replay import frequency_curve, replay_cap
from adsegment.saving import load_model, save_model
from adsegment.search_log import SearchLog, example_search_log, simulate_search_log
from adsegment.study import Study, cross_validate, evaluate_segments, study_ads, study_users

__version__: str = version("adsegment")

__all__ = [
    "Audience",
    "CapPolicy",
    "Chart",
    "ImpressionLog",
    "InputError",
    "LdaModel",
    "LogFile",
    "PartitionedTable",
    "SearchLog",
    "SimulatedDisplayLog",
    "Study",
    "TargetingPlan",
    "TokenMatrix",
    "as_audience",
    "as_chart",
    "as_impression_log",
    "assign_segments",
    "cap_examples",
    "clean_audience",
    "compare_caps",
    "cross_validate",
    "evaluate_segments",
    "example_search_log",
    "fit_caps",
    "fit_lda",
    "frequency_curve",
    "join_events",
    "load_model",
    "log_file",
    "memberships",
    "perplexity",
    "plan_targeting",
    "plot",
    "predict_caps",
    "rank_features",
    "read_kdd2012",
    "read_partition",
    "rename_segments",
    "replay_cap",
    "save_model",
    "score_users",
    "segment_tokens",
    "simulate_display_log",
    "simulate_search_log",
    "study_ads",
    "study_users",
    "topic_matrix",
    "update_lda",
]
