# R worker of caps.py. Prints the curve's minimum time in seconds and its peak RSS increase in GB.
arguments <- commandArgs(trailingOnly = TRUE)
settings <- as.list(setNames(as.integer(arguments[-1]), c("rows", "threads", "repeats")))
read_column <- function(name, type) {
  readBin(file.path(arguments[[1]], paste0(name, ".bin")), type, settings$rows)
}
frame <- list2DF(list(
  user = read_column("user", "integer"),
  campaign = read_column("campaign", "integer"),
  time = .POSIXct(read_column("time", "double"), "UTC"),
  viewed = read_column("viewed", "logical"),
  clicked = read_column("clicked", "logical")
))

read_status_gigabytes <- function(field) {
  line <- grep(field, readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) * 1024 / 1e9
}
compute_curve <- function() {
  log <- adsegment::as_impression_log(frame, threads = settings$threads)
  adsegment::frequency_curve(log, 0.02, 0.2, threads = settings$threads)
}

invisible(list(loadNamespace("adsegment"), gc()))
cat("5", file = "/proc/self/clear_refs")
initial_gigabytes <- read_status_gigabytes("VmRSS")
seconds <- replicate(settings$repeats, system.time(compute_curve())[["elapsed"]])
cat(min(seconds), read_status_gigabytes("VmHWM") - initial_gigabytes)
