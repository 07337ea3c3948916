# Lints all R code, and checks that the help pages are those that the comments give.
files <- system2(
  "git", c("ls-files --cached --others --exclude-standard", shQuote(c("*.R", "*.Rmd"))),
  stdout = TRUE
)
lints <- Filter(length, lapply(files, lintr::lint))
invisible(lapply(lints, print))

copy <- tempfile()
dir.create(copy)
sources <- file.path("r-package", c("DESCRIPTION", "NAMESPACE", "R"))
invisible(file.copy(sources, copy, recursive = TRUE))
suppressMessages(roxygen2::roxygenise(copy, load_code = "installed"))
read_help_pages <- function(package) {
  pages <- c(file.path(package, "NAMESPACE"), dir(file.path(package, "man"), full.names = TRUE))
  # Releases of roxygen2 write links differently, so only the names in them are compared.
  lines <- unlist(lapply(pages, readLines))
  grep("^(export|S3method|\\\\alias|\\\\item\\{)", sub("\\}\\{.*", "", lines), value = TRUE)
}
stale <- !identical(read_help_pages(copy), read_help_pages("r-package"))
if (stale) message("The help pages are out of date. Run `make format`.")
quit(status = as.integer(length(lints) > 0 || stale))
