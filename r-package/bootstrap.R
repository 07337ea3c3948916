# Copies in the shared files, so that this directory builds alone. pkgbuild runs it.

# Returns nvcc's flags for linking, or NULL to build without CUDA. As in core/cuda.cmake,
# ADSEGMENT_CUDA is ON, OFF or AUTO. Tarballs for CRAN are built with OFF.
find_cuda_link_flags <- function() {
  mode <- toupper(Sys.getenv("ADSEGMENT_CUDA", "AUTO"))
  if (mode != "OFF" && Sys.info()[["sysname"]] == "Linux" && nzchar(Sys.which("nvcc"))) {
    # Compiling also checks that nvcc supports the host compiler.
    probe <- tempfile(fileext = ".cu")
    writeLines("static_assert(__CUDACC_VER_MAJOR__ >= 13);", probe)
    arguments <- c("--verbose", "-std=c++20", "-c", shQuote(probe), "-o", nullfile())
    output <- suppressWarnings(system2("nvcc", arguments, stdout = TRUE, stderr = TRUE))
    if (is.null(attr(output, "status"))) {
      return(sub("^[^=]*= *", "", grep("^#[$] LIBRARIES=", output, value = TRUE)))
    }
  }
  if (mode == "ON") stop("ADSEGMENT_CUDA is ON, but nvcc 13 or later was not found.")
  NULL
}

# Returns the lines of Makevars that compile the GPU kernels, with the flags of core/cuda.cmake.
make_cuda_rules <- function(link_flags) {
  headers <- sub("^src/", "", Sys.glob(paste0("src/core/src/lda/gpu/", c("*.hpp", "*/*.cuh"))))
  c(
    paste("CUDA_LIBS =", link_flags, "-lcudart_static -ldl -lrt -lpthread"),
    paste(c("cuda_backend.o: core/src/lda/gpu/cuda_backend.cu", headers), collapse = " "),
    paste(
      "\tnvcc -O3 -std=c++20 --expt-relaxed-constexpr --fmad=false -Icore/include -Icore/src",
      "-gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_90,code=sm_90",
      "-Xcompiler=-fPIC,-fvisibility=hidden -c core/src/lda/gpu/cuda_backend.cu -o $@"
    )
  )
}

if (dir.exists("../core")) {
  unlink(c("src/core", "src/bindings", "inst/example-data", "vignettes"), recursive = TRUE)
  for (directory in c("inst", "vignettes", "src/units")) dir.create(directory, showWarnings = FALSE)
  stopifnot(
    file.copy(c("../core", "../bindings"), "src", recursive = TRUE, copy.date = TRUE),
    file.copy("../example-data", "inst", recursive = TRUE, copy.date = TRUE),
    file.copy(Sys.glob("../vignettes/*.Rmd"), "vignettes", copy.date = TRUE)
  )
  shared_files <- list.files(c("src/core", "src/bindings"), recursive = TRUE, full.names = TRUE)
  cuda_link_flags <- find_cuda_link_flags()
  uses_cuda <- !is.null(cuda_link_flags)
  is_used <- grepl("[.][ch]pp$", shared_files)
  if (uses_cuda) {
    is_used <- (is_used | grepl("[.]cuh?$", shared_files)) &
      basename(shared_files) != "missing_cuda.cpp"
  }
  unlink(shared_files[!is_used])
  if (!uses_cuda) unlink("src/core/src/lda/gpu/kernels", recursive = TRUE)

  # Each directory is one translation unit, which saves parsing the same headers repeatedly.
  sources <- sub("^src/", "", shared_files[is_used & endsWith(shared_files, ".cpp")])
  units <- split(sources, paste0("units/", chartr("/", "_", dirname(sources)), ".cpp"))
  for (unit in names(units)) {
    path <- file.path("src", unit)
    includes <- sprintf('#include "%s"', units[[unit]])
    # An unchanged file keeps its modification time, so make does not compile it again.
    if (!file.exists(path) || !identical(readLines(path), includes)) writeLines(includes, path)
  }
  unlink(setdiff(Sys.glob("src/units/*.cpp"), file.path("src", names(units))))
  objects <- sub("cpp$", "o", c(names(units), list.files("src", "[.]cpp$")))
  if (uses_cuda) objects <- c(objects, "cuda_backend.o")
  object_list <- paste(c("OBJECTS =", objects), collapse = " \\\n  ")
  cuda_rules <- if (uses_cuda) make_cuda_rules(cuda_link_flags)
  writeLines(c(readLines("src/Makevars.in"), object_list, cuda_rules), "src/Makevars")
}
