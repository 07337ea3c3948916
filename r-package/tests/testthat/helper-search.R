search_log <- simulate_search_log(1500, interests = 6)
search_audience <- as_audience(search_log$events, search_log$behaviour)
search_model <- fit_lda(search_audience, k = 6)
