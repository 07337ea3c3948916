# %% [markdown]
# # Frequency caps
#
# Each further view of an ad costs as much as the first, and is less likely to be clicked. A
# frequency cap stops when views become unprofitable. This study finds caps for a simulated log of
# eight campaigns, from January to March.
#
# ## Read the log
#
# It takes a row for each impression. `history` holds clicks from before the log, and is optional.

# %%
import adsegment

simulated = adsegment.simulate_display_log()
log = adsegment.as_impression_log(simulated.impressions, simulated.history)
print(log)
figure = adsegment.plot(log)

# %% [markdown]
# Most clicks come early. But this chart leaves out everyone who never clicked, and what they
# cost, so its mean is a poor cap.
#
# ## What would each cap have earned?
#
# A replay drops the impressions that a cap would have stopped, and their clicks. Say that 1,000
# impressions cost 1, and that a click earns 0.40.

# %%
prices = {"cpm": 1, "click_value": 0.4}
curve = adsegment.frequency_curve(log, **prices)
figure = adsegment.plot(curve)

# %% [markdown]
# One cap does not suit everyone. Users who have clicked before stay profitable for more views.

# %%
figure = adsegment.plot(adsegment.frequency_curve(log, **prices, by="clicked_before"))

# %% [markdown]
# ## Which way of capping is best?
#
# The peak of a curve is picked on the clicks that score it. To avoid that bias, `compare_caps`
# learns caps from January and February, and replays March. `mean` is the mean of the first chart,
# `static` the one best cap, `campaign` a cap for each campaign, and `profit` one for each
# combination of the features.

# %%
features = ["ad_format", "clicked_before"]
comparison = adsegment.compare_caps(log, "2024-03-01", features, **prices)
print(comparison[["method", "impressions", "clicks", "profit", "gain", "lower", "upper"]])
figure = adsegment.plot(comparison)

# %% [markdown]
# ## The caps to set
#
# Fit the best method to the whole log. It prints one cap for each campaign, which an ad platform
# can take, and then its own rules. These are lifetime caps on views; `per = "week"` would restart
# the count each week, and `count = "impressions"` counts as most platforms do.

# %%
policy = adsegment.fit_caps(log, features, **prices)
print(policy)
print(adsegment.predict_caps(policy, log).head())

# %% [markdown]
# A replay can only remove impressions. It says nothing of caps above those that were in force, and
# it does not spend the saved budget elsewhere.
