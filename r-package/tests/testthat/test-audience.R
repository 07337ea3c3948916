test_that("all data frame and id types give an identical study", {
  compute_gains <- function(convert) {
    audience <- as_audience(convert(search_log$events), convert(search_log$behaviour))
    cross_validate(audience, k = 3, folds = 2, iterations = 2)$gains
  }
  make_user_converter <- function(type) {
    function(table) replace(table, "user", list(type(table$user)))
  }
  conversions <- c(
    as.data.frame, data.table::as.data.table,
    lapply(c(as.double, as.character, factor, bit64::as.integer64), make_user_converter)
  )
  for (convert in conversions) expect_identical(compute_gains(convert), compute_gains(identity))
})

test_that("id values and types are preserved", {
  large_ids <- bit64::as.integer64(c("9007199254740992", "9007199254740993"))
  for (users in list(c(3L, 5L), c(3, 1e5), c("7", "007"), factor(c("a", "b")), large_ids)) {
    rows <- data.frame(user = users, token = 50)
    expect_identical(assign_segments(search_model, rows)$user, users)
  }
})

test_that("every sparse matrix class is equivalent to its table", {
  counts <- with(search_log$behaviour, Matrix::sparseMatrix(user, token, x = count))
  dimnames(counts) <- lapply(dim(counts), seq_len)
  for (class in c("CsparseMatrix", "RsparseMatrix", "TsparseMatrix", "nMatrix", "lMatrix")) {
    audience <- as_audience(search_log$events, methods::as(counts, class))
    expect_identical(topic_matrix(fit_lda(audience, k = 6)), topic_matrix(search_model))
  }
  counts[2, 3] <- -1
  expect_error(fit_lda(counts, k = 2), "row 2, column 3: -1 is negative", class = "adsegment_error")
})

test_that("Latin-1 text is converted to UTF-8", {
  words <- c("caf\u00e9", iconv("CAF\u00c9", "UTF-8", "latin1"))
  model <- fit_lda(data.frame(user = 1:2, text = words), k = 2, min_users = 1)
  expect_identical(colnames(topic_matrix(model)), "caf\u00e9")
})

test_that("split accepts Date, POSIXct and character values", {
  events <- data.frame(user = 1, ad = 1:2, clicks = TRUE, time = as.Date("2024-01-10") + c(0, 5))
  behaviour <- data.frame(user = 1, token = 1:2, time = c("2024-01-01", "2024-01-12 09:30"))
  noon_in_tokyo <- as.POSIXct("2024-01-12 12:00", tz = "Asia/Tokyo")
  for (split in list(as.Date("2024-01-12"), "2024-01-12", noon_in_tokyo)) {
    removed <- as_audience(events, behaviour, split)$removed
    expect_identical(removed$rule, "after_split")
  }
})

test_that("columns maps custom column names", {
  events <- data.frame(uid = c(1, 2, NA), ad = 1, clicks = 0)
  behaviour <- data.frame(uid = 1, q = "a b")
  audience <- as_audience(events, behaviour, columns = c(user = "uid", text = "q"))
  expect_identical(c(audience$n_users, audience$n_tokens, audience$removed$rows), c(2, 2, 1))
})
