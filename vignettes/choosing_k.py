# %% [markdown]
# # Choosing k, and why in-sample lift misleads
#
# Too few segments mix people with different interests. Too many leave each with too few clicks to
# judge it by. This study finds the number between, on a simulated log with 12 true
# interests.
#
# ## Cross-validate over k

# %%
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

import adsegment

k_values = [3, 6, 12, 24, 48]
log = adsegment.simulate_search_log(3000, interests=12)
study = adsegment.cross_validate(adsegment.as_audience(log.events, log.behaviour), k_values)
print(study)
figure = adsegment.plot(study, "lift")

# %% [markdown]
# Held-out lift rises with k, and then levels off. `best_k` is the smallest k that is within one
# standard error of the best. It can be below the number of interests, since a reach of 20% buys
# more than one interest anyway.
#
# Entropy is no guide. More segments spread an ad's clicks more widely, whether or not they target
# better.

# %%
figure = adsegment.plot(study, "entropy")

# %% [markdown]
# ## A log with no signal
#
# It is tempting to pick each ad's best segment and report that segment's click rate. But among many
# small segments, one has a high rate by chance. With `signal = 0`, clicks are independent of
# words.

# %%
null_log = adsegment.simulate_search_log(3000, interests=12, signal=0)
null_study = adsegment.cross_validate(
    adsegment.as_audience(null_log.events, null_log.behaviour), k_values
)
print(null_study)
figure = adsegment.plot(null_study, "metrics")

# %% [markdown]
# In sample, lift climbs with k all the same, and labels shuffled at random do just as well. Held
# out, it is zero within its interval. So choose k by held-out lift, and read an in-sample figure
# only beside the shuffled one.
#
# ## Would k-means do?
#
# `evaluate_segments` gives the same held-out figures for labels from anywhere, provided that they
# were made without the clicks. Here k-means clusters the users' sets of words, scaled to length 1.
# The true interests show what knowing each user's main interest would be worth.

# %%
words = log.behaviour.pivot(index="user", columns="token", values="count").notna()
clusters = KMeans(study.best_k, random_state=1).fit_predict(normalize(words.to_numpy()))

studies = {
    "lda": study,
    "kmeans": adsegment.evaluate_segments(log.events, {"user": words.index, "segment": clusters}),
    "true": adsegment.evaluate_segments(log.events, log.truth, columns={"segment": "interest"}),
}
best_gains = {
    name: result.gains[result.gains.k == result.best_k] for name, result in studies.items()
}
lifts = pd.concat(best_gains).droplevel(1).query("reach == 0.2")
print(lifts[["k", "lift", "lower", "upper"]])

# %% [markdown]
# This simulation draws words much as LDA assumes, which favours LDA. Run the same comparison on
# your own log before you choose a method.
