# R worker of functions.py. Arguments: USER_COUNT INPUT_DIRECTORY OUTPUT_DIRECTORY.
# Prints the package's location. Then evaluates each line of stdin, and prints its seconds.
library(adsegment)
arguments <- commandArgs(trailingOnly = TRUE)
users <- as.integer(arguments[1])
directory <- arguments[2]
path <- file.path(arguments[3], "saved.adseg")
events_file <- file.path(directory, "events.parquet")
behaviour_file <- file.path(directory, "behaviour.parquet")

connection <- DBI::dbConnect(duckdb::duckdb())
for (file in Sys.glob(file.path(directory, "*.parquet"))) {
  table <- DBI::dbGetQuery(connection, "FROM read_parquet(?)", params = list(file))
  assign(tools::file_path_sans_ext(basename(file)), table)
}
DBI::dbDisconnect(connection)

write_reply <- function(value) {
  cat(value, "\n")
  flush(stdout())
}

pdf(NULL)
write_reply(find.package("adsegment"))
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  call <- str2lang(line)
  start <- Sys.time()
  eval(call)
  write_reply(as.double(Sys.time()) - as.double(start))
}
