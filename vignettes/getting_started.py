# %% [markdown]
# # Getting started
#
# Whom should each ad be shown to? This study goes from a log to an answer, on simulated data: 4,000
# users who search for words of their interests, and click more on ads about them.
#
# ## Read the log
#
# It takes two tables. `events` says who saw and clicked which ad, and `behaviour` what they
# searched for. If your columns have other names, give them in `columns`.

# %%
import adsegment

log = adsegment.example_search_log()
print(log.events.head(3))
print(log.behaviour.head(3))

# %% [markdown]
# An audience joins the two. Cleaning drops click robots, and counts what it drops.

# %%
audience = adsegment.clean_audience(adsegment.as_audience(log.events, log.behaviour))
print(audience)

# %% [markdown]
# ## Are segments worth anything?
#
# `cross_validate` groups users by their words, picks each ad's best segments, and scores that
# choice on users who took no part in it. k is the number of segments.

# %%
study = adsegment.cross_validate(audience, k=[2, 4, 8, 16])
print(study)
figure = adsegment.plot(study)

# %% [markdown]
# A lift of 100% at 20% reach means that the best fifth of an ad's impressions is clicked twice as
# often as the whole. It says who clicks, not what the ad caused. Ads differ, and `study_ads` has a
# row for each.

# %%
print(adsegment.study_ads(study).head())
figure = adsegment.plot(study, "ads")

# %% [markdown]
# ## Who is in them?
#
# Fit one model to everyone, and read its segments by their words.

# %%
model = adsegment.fit_lda(audience, study.best_k)
figure = adsegment.plot(model)

# %% [markdown]
# The model also assigns segments to new users. A user with no known token is in segment 0.

# %%
new_users = {"user": [1, 2, 3], "text": ["light tent", "puppy food", "xylophone"]}
print(adsegment.assign_segments(model, new_users))

# %% [markdown]
# ## What to buy
#
# A plan lists, for each ad, the segments that make up the reach that you want, with their click
# rates and distinctive words.

# %%
plan = adsegment.plan_targeting(audience, study.best_k, reach=0.2)
print(plan.segments[["ad", "segment", "ctr", "reach", "words"]].head())

# %% [markdown]
# Where you can bid user by user, use its scores: each is the chance that a user clicks an ad, from
# all of their interests. The plan's gains compare the two ways on held-out users.

# %%
print(adsegment.score_users(plan, new_users, ads=plan.ads.ad[:1]))
figure = adsegment.plot(plan)

# %% [markdown]
# ## Take it further
#
# Plots are matplotlib figures, and `adsegment.sklearn.LDA` is the same model as a step of a
# pipeline. `save_model` writes a file that R reads too.

# %%
figure = adsegment.plot(study, "lift")
figure.suptitle("How many segments we need")
