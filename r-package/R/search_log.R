#' Simulate a search log with ground truth
#'
#' Users' query tokens and click rates depend on their latent interests.
#'
#' @param users,interests,ads User, interest and ad counts. `ads` defaults to three per interest.
#' @param signal An ad that matches a user's main interest has `1 + signal` times the CTR of other
#'   ads. With 0, the true lift of any segmentation is zero.
#' @inheritParams fit_lda
#' @return A list of tibbles: `events`, `behaviour`, and the main interest of each user (`truth`),
#'   ad (`ads`) and token (`tokens`, with 0 for common ones).
#' @examples
#' simulate_search_log(100)$events
#' @export
simulate_search_log <- function(users, interests = 12, ads = NULL, signal = 4, seed = 1,
                                threads = NULL) {
  call_core("simulate_search_log")
}

#' Load the example search log
#'
#' A simulated log with readable words: 4,000 users with 8 interests, and 24 ads.
#'
#' @return A list of tibbles: `events` (`user`, `ad`, `impressions`, `clicks`), `behaviour` (`user`,
#'   `text`) and `truth` (`user`, `interest`).
#' @examples
#' example_search_log()$behaviour
#' @export
example_search_log <- function() {
  tables <- c(events = "events", behaviour = "behaviour", truth = "truth")
  lapply(tables, function(table) {
    path <- system.file("example-data", paste0("search-", table, ".csv"), package = "adsegment")
    tibble::as_tibble(utils::read.csv(path))
  })
}
