library(testthat)
library(adsegment)

test_check("adsegment")
