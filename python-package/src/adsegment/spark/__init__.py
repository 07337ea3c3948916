"""adsegment on Spark DataFrames. It needs ``pip install "adsegment[spark]"`` on every node.

Each function has the same arguments and results as the `adsegment` function of the same name. Logs
and audiences remain distributed, and per-user results are Spark DataFrames. Models, plans, policies
and studies are local objects::

    import adsegment.spark

    events, behaviour = spark.read.parquet("events"), spark.read.parquet("behaviour")
    audience = adsegment.spark.clean_audience(adsegment.spark.as_audience(events, behaviour))
    model = adsegment.spark.fit_lda(audience, k=160)
    adsegment.spark.assign_segments(model, audience).write.parquet("segments")
    adsegment.save_model(model, "segments.adseg")

The Spark setting ``spark.adsegment.partitions`` sets the partition count. The default is one
partition per two million rows, and at least one per core.
"""

import adsegment

try:
    from adsegment.spark._frames import wrap_for_spark
except ModuleNotFoundError as error:
    raise ImportError('adsegment.spark needs Spark. Run: pip install "adsegment[spark]"') from error

as_audience = wrap_for_spark(adsegment.as_audience)
clean_audience = wrap_for_spark(adsegment.clean_audience)
fit_lda = wrap_for_spark(adsegment.fit_lda)
assign_segments = wrap_for_spark(adsegment.assign_segments)
memberships = wrap_for_spark(adsegment.memberships)
perplexity = wrap_for_spark(adsegment.perplexity)
cross_validate = wrap_for_spark(adsegment.cross_validate)
evaluate_segments = wrap_for_spark(adsegment.evaluate_segments)
study_ads = wrap_for_spark(adsegment.study_ads)
study_users = wrap_for_spark(adsegment.study_users)
plan_targeting = wrap_for_spark(adsegment.plan_targeting)
score_users = wrap_for_spark(adsegment.score_users)

as_impression_log = wrap_for_spark(adsegment.as_impression_log)
join_events = wrap_for_spark(adsegment.join_events)
replay_cap = wrap_for_spark(adsegment.replay_cap)
frequency_curve = wrap_for_spark(adsegment.frequency_curve)
cap_examples = wrap_for_spark(adsegment.cap_examples)
fit_caps = wrap_for_spark(adsegment.fit_caps)
predict_caps = wrap_for_spark(adsegment.predict_caps)
compare_caps = wrap_for_spark(adsegment.compare_caps)
