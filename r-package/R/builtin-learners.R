# Built-in learners for the published methods. Predictions are numeric: a classifier returns a click
# probability or a 0/1 label.

get_builtin_learners <- function() {
  list(
    classifier = list(
      naive_bayes = new_learner("e1071", fit_naive_bayes, predict_naive_bayes),
      random_forest = new_forest_learner(
        tree_count = 100, choose_mtry = function(feature_count) floor(sqrt(feature_count))
      ),
      bagging = new_forest_learner(tree_count = 25, choose_mtry = identity),
      nearest_neighbour = new_learner("FNN", list, predict_neighbours),
      svm = new_learner("e1071", function(x, y) fit_svm(x, factor(y)), predict_svm_class)
    ),
    regressor = list(
      model_tree = new_learner("Cubist", fit_model_tree),
      linear = new_learner("stats", fit_linear, predict_linear),
      boosted_stumps = new_learner("gbm", fit_stumps, predict_stumps),
      bagged_trees = new_forest_learner(tree_count = 25, choose_mtry = identity),
      nearest_neighbour = new_learner("FNN", list, predict_neighbours),
      neural_network = new_learner("nnet", fit_network),
      svm = new_learner("e1071", fit_svm)
    )
  )
}

new_learner <- function(package, fit, predict = function(model, x) c(stats::predict(model, x))) {
  list(package = package, fit = fit, predict = predict)
}

# With a 0/1 target, a regression forest's splits equal the Gini splits, and its prediction is the
# click probability.
new_forest_learner <- function(tree_count, choose_mtry) {
  new_learner(
    "ranger",
    function(x, y) {
      ranger::ranger(
        x = x, y = y, num.trees = tree_count, mtry = choose_mtry(ncol(x)),
        num.threads = 1, verbose = FALSE
      )
    },
    function(model, x) stats::predict(model, x, num.threads = 1)$predictions
  )
}

fit_naive_bayes <- function(x, y) e1071::naiveBayes(x, factor(y, 0:1), laplace = 1)
predict_naive_bayes <- function(model, x) stats::predict(model, x, type = "raw")[, "1"]

predict_neighbours <- function(model, x) {
  FNN::knn.reg(model[[1]], x, model[[2]], k = min(10, length(model[[2]])))$pred
}

fit_svm <- function(x, y) e1071::svm(x, y, scale = FALSE, fitted = FALSE)
predict_svm_class <- function(model, x) stats::predict(model, x) == "1"

fit_model_tree <- function(x, y) Cubist::cubist(x, y)

# Collinear columns get the coefficient 0 instead of NA.
fit_linear <- function(x, y) {
  coefficients <- stats::lm.fit(cbind(1, as.matrix(x)), y)$coefficients
  replace(coefficients, is.na(coefficients), 0)
}
predict_linear <- function(model, x) c(cbind(1, as.matrix(x)) %*% model)

# Suppresses gbm's warning about constant columns, which are common within a fold.
fit_stumps <- function(x, y) {
  suppressWarnings(gbm::gbm.fit(
    x, y,
    distribution = "gaussian", n.trees = 100, shrinkage = 0.1, bag.fraction = 1,
    n.minobsinnode = 1, keep.data = FALSE, verbose = FALSE
  ))
}
predict_stumps <- function(model, x) stats::predict(model, x, n.trees = 100)

fit_network <- function(x, y) {
  nnet::nnet(x, y, size = 8, linout = TRUE, decay = 1, MaxNWts = 1e5, trace = FALSE)
}
