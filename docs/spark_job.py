"""Segmentation and frequency capping on Spark. Usage: spark-submit spark_job.py LOGS OUT MODELS

LOGS holds the Parquet tables events, behaviour and impressions.
OUT receives the segment assignments.
MODELS is a directory on the driver for the saved models.
"""

import sys

from pyspark.sql import SparkSession

import adsegment
from adsegment import spark as ads

log_directory, output_directory, model_directory = sys.argv[1:]
read_parquet = SparkSession.builder.appName("adsegment").getOrCreate().read.parquet

audience = ads.clean_audience(
    ads.as_audience(
        read_parquet(f"{log_directory}/events"), read_parquet(f"{log_directory}/behaviour")
    )
)
study = ads.cross_validate(audience, k=[10, 40])
print(study)
model = ads.fit_lda(audience, study.best_k)
ads.assign_segments(model, audience).write.parquet(f"{output_directory}/segments")
adsegment.save_model(model, f"{model_directory}/segments.adseg")

log = ads.as_impression_log(read_parquet(f"{log_directory}/impressions"))
print(ads.compare_caps(log, cpm=1, click_value=0.4))
adsegment.save_model(ads.fit_caps(log, cpm=1, click_value=0.4), f"{model_directory}/caps.adseg")
