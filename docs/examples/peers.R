r_lm <- function(X, y, weights = NULL) {
  if (all(X[, 1] == 1)) lm(y ~ X[, -1], weights = weights) else lm(y ~ 0 + X, weights = weights)
}
