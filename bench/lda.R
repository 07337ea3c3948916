# Usage: lda.R TOOL DIRECTORY K ITERATIONS [METHOD WEIGHTING [ALPHA]]. Prints the fit time in
# seconds and the peak RSS in bytes.
arguments <- commandArgs(trailingOnly = TRUE)
directory <- arguments[2]
k <- as.integer(arguments[3])
iterations <- as.integer(arguments[4])

input <- file(file.path(directory, "counts"), "rb")
size <- readBin(input, "integer", 3)
row_offsets <- readBin(input, "integer", size[1] + 1)
tokens <- readBin(input, "integer", size[3])
counts <- Matrix::sparseMatrix(
  j = tokens + 1L, p = row_offsets, x = as.double(readBin(input, "integer", size[3])),
  dims = size[1:2]
)
close(input)

if (arguments[1] == "adsegment") {
  loadNamespace("adsegment")
  method <- arguments[5]
  alpha <- if (length(arguments) > 6) as.double(arguments[7])
  durations <- double()
  while (length(durations) < 3 && sum(durations) < 5) {
    start <- Sys.time()
    adsegment::fit_lda(counts, k, method, iterations, arguments[6], alpha = alpha, threads = 2)
    durations <- c(durations, difftime(Sys.time(), start, units = "secs"))
  }
  seconds <- min(durations)
} else {
  counts <- methods::as(counts, "RsparseMatrix")
  dimnames(counts) <- lapply(size[1:2], seq_len)
  model <- text2vec::LDA$new(k, doc_topic_prior = 2 / k, topic_word_prior = 0.01)
  seconds <- system.time(model$fit_transform(
    counts,
    n_iter = iterations, convergence_tol = -1, n_check_convergence = iterations, progressbar = FALSE
  ))[["elapsed"]]
  writeBin(as.vector(model$components + 0.01), file.path(directory, "topics"), size = 4)
}
peak_line <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
cat("\n", seconds, as.numeric(gsub("[^0-9]", "", peak_line)) * 1024, "\n")
