#' Fit an LDA model of k segments to users' tokens
#'
#' Fits latent Dirichlet allocation. The model depends only on the data and `seed`, not on the
#' thread count, and is identical in Python.
#'
#' @param x An audience, a data frame of behaviour (see [as_audience()]), or a sparse matrix of
#'   users by tokens, such as tm's and quanteda's. Without dimnames, its users and tokens are
#'   numbered from 1.
#' @param k The number of segments, from 2 to 4,096.
#' @param method `"gibbs"` is collapsed Gibbs sampling. `"online"` and `"variational"` update the
#'   model once per minibatch of users.
#' @param iterations Number of passes over the data. The default is higher for smaller inputs.
#' @param weighting `"binary"` (the default) counts each distinct token once per user. `"count"`
#'   counts every occurrence.
#' @param alpha,eta Fixed Dirichlet priors on a user's segment weights and on a segment's token
#'   probabilities. By default, `"gibbs"` estimates both.
#' @param max_users Size of the user sample to fit on. By default, `"gibbs"` samples very large
#'   inputs.
#' @param batch_size,inner_steps,kappa,tau0 For the minibatch methods: users per minibatch,
#'   inference steps per user, and the step size `(tau0 + t)^-kappa` of minibatch `t`, counted from
#'   0.
#' @param stop_words Tokens to exclude, or `"english"` for a built-in list of function words.
#' @param min_users A token that fewer users have never enters the model. Defaults to 2, or to 1 if
#'   every token is a numeric id.
#' @param seed Integer random seed.
#' @param progress Whether to show a progress bar. Defaults to true in interactive sessions.
#' @param device `"cpu"`, or `"cuda"` to sample and assign users on an NVIDIA GPU, which requires
#'   `"gibbs"` and a build with CUDA. The same seed produces a different model on each kind of
#'   device, and any model can be used on either.
#' @inheritParams as_audience
#' @return A model: a list of `k`, `method`, `weighting`, `iterations`, `n_users`, `n_tokens`,
#'   `totals` (the token count of each segment), `alpha`, `eta`, and `effective_segments`: the
#'   exponential of the entropy of the segments' user counts.
#' @examples
#' fit_lda(example_search_log()$behaviour, k = 8)
#' @export
fit_lda <- function(x, k, method = "gibbs", iterations = NULL, weighting = NULL, alpha = NULL,
                    eta = NULL, max_users = NULL, batch_size = NULL, inner_steps = NULL,
                    kappa = NULL, tau0 = NULL, columns = NULL, unknown_users = NULL, seed = 1,
                    threads = NULL, progress = NULL, stop_words = NULL, min_users = NULL,
                    device = "cpu") {
  call_core("fit_lda")
}

#' Update a model with new users and tokens
#'
#' Training continues with the method of `model`, and segment numbers are preserved. Users that
#' `model` was already fitted on count twice.
#'
#' @param model A model from [fit_lda()].
#' @inheritParams fit_lda
#' @return A new model.
#' @examples
#' model <- fit_lda(example_search_log()$behaviour, k = 8)
#' update_lda(model, data.frame(user = 9001:9002, text = c("tent bivouac", "bivouac")))
#' @export
update_lda <- function(model, x, iterations = NULL, columns = NULL, unknown_users = NULL, seed = 1,
                       threads = NULL, progress = NULL, device = "cpu") {
  call_core("update_lda")
}

#' Assign users to segments
#'
#' `assign_segments()` returns each user's top segment, and `memberships()` the top `n`. A user's
#' result is independent of the other users in `x`.
#'
#' @param model A model from [fit_lda()], or a plan from [plan_targeting()].
#' @param n Number of segments to return per user.
#' @param events The users' history, for a model that was fitted with one. It needs the columns that
#'   the model's events had, and should span the same duration as the model's history.
#' @param attributes The users' attributes. To include users without any data, give only the column
#'   `user`.
#' @param split The time from which recency is measured. Rows from then on are dropped. Defaults to
#'   the time just after the last of `events`, or to the plan's split if that is later.
#' @param device `"cpu"`, or `"cuda"` for an NVIDIA GPU. It does not affect the result.
#' @inheritParams fit_lda
#' @return A tibble of `user`, `segment`, `weight` (a user's weights over all segments sum to 1),
#'   and the user's distinct token counts in and out of the model's vocabulary: `known_tokens` and
#'   `unseen_tokens`. Users with no known token are assigned to segment 0. With a plan,
#'   `assign_segments()` adds `tier`, from 1 for the best quarter of the segment to 4.
#' @examples
#' model <- fit_lda(example_search_log()$behaviour, k = 8)
#' assign_segments(model, data.frame(user = 1, text = "light tent"))
#' memberships(model, data.frame(user = 1, text = "tent puppy"), n = 2)
#' @export
assign_segments <- function(model, x = NULL, columns = NULL, unknown_users = NULL, threads = NULL,
                            progress = NULL, events = NULL, attributes = NULL, split = NULL,
                            device = "cpu") {
  call_core("assign_segments")
}

#' @rdname assign_segments
#' @export
memberships <- function(model, x = NULL, n = 3, columns = NULL, unknown_users = NULL,
                        threads = NULL, progress = NULL, events = NULL, attributes = NULL,
                        split = NULL, device = "cpu") {
  call_core("memberships")
}

#' Get a model's token probabilities
#'
#' @param n Number of tokens to return per segment.
#' @param rank_by `"relevance"` favours tokens that are both frequent in the segment and specific to
#'   it. `"probability"` favours frequent ones, which on real text are mostly stop words.
#' @inheritParams assign_segments
#' @return `segment_tokens()` returns a tibble of `segment`, `size` (its user count in the training
#'   data), `token`, `probability`, and `lift`: `probability` divided by the token's corpus
#'   frequency. `topic_matrix()` returns the probability of each token (column) in each segment
#'   (row).
#' @examples
#' model <- fit_lda(example_search_log()$behaviour, k = 8)
#' segment_tokens(model, n = 3)
#' dim(topic_matrix(model))
#' @export
segment_tokens <- function(model, n = 10, rank_by = "relevance") {
  call_core("segment_tokens")
}

#' @rdname segment_tokens
#' @export
topic_matrix <- function(model) {
  call_core("topic_matrix")
}

#' Name a model's segments
#'
#' The tables of the result have the column `name`, its charts show the names, and [save_model()]
#' keeps them.
#'
#' @param names One name for each of `segments`. The names of a named vector are its `segments`.
#' @param segments Segment numbers or current names. Defaults to all segments, in order.
#' @inheritParams assign_segments
#' @return `model`, with the new names.
#' @examples
#' model <- fit_lda(example_search_log()$behaviour, k = 8)
#' segment_tokens(rename_segments(model, c("1" = "Largest")), n = 1)
#' @export
rename_segments <- function(model, names, segments = NULL) {
  if (is.null(segments)) segments <- base::names(names)
  send_names(model, unname(unlist(names)), segments)
}

send_names <- function(model, names, segments) {
  call_core("rename_segments")
}

#' Compute a model's held-out perplexity
#'
#' A quarter of each user's distinct tokens, selected by `seed`, are held out and predicted from the
#' rest. `x` should contain users that `model` was not fitted on. Out-of-vocabulary tokens are
#' excluded, and a message reports their count.
#'
#' @inheritParams assign_segments
#' @inheritParams fit_lda
#' @return A number. Lower is better.
#' @examples
#' model <- fit_lda(simulate_search_log(1000)$behaviour, k = 12)
#' perplexity(model, simulate_search_log(1000, seed = 2)$behaviour)
#' @export
perplexity <- function(model, x, columns = NULL, unknown_users = NULL, seed = 1, threads = NULL) {
  call_core("perplexity")
}
