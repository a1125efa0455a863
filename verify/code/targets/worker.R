# The child process for an R target. child.py describes the files that it reads and writes.
# Only base R is used, and nothing here can be overwritten by the file under test.
local(envir = new.env(parent = asNamespace("stats")), {
  arguments <- commandArgs(trailingOnly = TRUE)
  folder <- arguments[3]

  quoted <- function(text) {
    text <- gsub("[[:cntrl:]]+", " ", gsub('(["\\\\])', "\\\\\\1", enc2utf8(text)))
    paste0('"', text, '"')
  }

  numbers <- function(value) {
    value <- tryCatch(suppressWarnings(as.numeric(unlist(value))), error = function(e) NA_real_)
    paste0("[", paste(sprintf('"%.17g"', ifelse(is.na(value), NaN, value)), collapse = ","), "]")
  }

  reply <- function(stem, ...) {
    flush(stdout())
    fields <- c(..., logged = sprintf("%.0f", file.size(file.path(folder, "log"))))
    draft <- file.path(folder, "draft")
    writeLines(paste0("{", paste0('"', names(fields), '":', fields, collapse = ","), "}"), draft, useBytes = TRUE)
    file.rename(draft, file.path(folder, paste0(stem, ".json")))
  }

  failure <- function(kind, detail) c(failure = paste0("[", quoted(kind), ",", quoted(detail), "]"))

  # lm(y ~ X) has two columns of ones, and makes the second NA.
  used <- function(aliased, X) if (length(aliased) == ncol(X) + 1 && aliased[2]) -2 else TRUE

  from_table <- function(table, X, aliased = logical(nrow(table))) {
    column <- function(j) replace(rep(NA_real_, length(aliased)), !aliased, table[, j])[used(aliased, X)]
    list(coef = column(1), se = column(2), t = column(3), p_value = column(4))
  }

  from_lm <- function(fit, X) {
    columns <- used(is.na(coef(fit)), X)
    c(from_summary(summary(fit), X), list(
      cov = vcov(fit)[columns, columns], fitted = fitted(fit), residuals = residuals(fit),
      aic = AIC(fit), bic = BIC(fit), leverage = hatvalues(fit),
      rstandard = rstandard(fit), rstudent = rstudent(fit), cooks_d = cooks.distance(fit)
    ))
  }

  from_summary <- function(about, X) {
    values <- c(from_table(about$coefficients, X, about$aliased), sigma = about$sigma)
    # lm(y ~ 0 + X) does not know of the column of ones, so its R^2 and F rightly answer another question.
    if (attr(about$terms, "intercept") != all(X[, 1] == 1)) return(values)
    f <- if (is.null(about$fstatistic)) rep(NA_real_, 3) else about$fstatistic
    c(values, list(
      r2 = about$r.squared, adj_r2 = about$adj.r.squared,
      f = f[1], f_p_value = pf(f[1], f[2], f[3], lower.tail = FALSE)
    ))
  }

  unpack <- function(value, X) {
    if (inherits(value, "glm")) value <- coef(value)
    if (inherits(value, "lm")) value <- from_lm(value, X)
    if (inherits(value, "summary.lm")) value <- from_summary(value, X)
    if (is.matrix(value) && identical(colnames(value)[-(1:3)], "Pr(>|t|)")) value <- from_table(value, X)
    if (!is.list(value) || is.null(names(value))) value <- list(coef = value)
    paste0("{", paste0(quoted(names(value)), ":", vapply(value, numbers, ""), collapse = ","), "}")
  }

  answer <- function(fit, path) {
    values <- readBin(path, "double", file.size(path) / 8)
    p <- values[2]
    columns <- matrix(values[-(1:3)], nrow = values[1])
    X <- columns[, seq_len(p), drop = FALSE]
    y <- columns[, p + 1]
    weighted <- values[3] == 1
    if (weighted && !any(c("weights", "...") %in% names(formals(fit)))) {
      return(failure("no-weights", "has no argument named weights"))
    }
    warned <- character()
    note <- function(w) {
      warned <<- c(warned, conditionMessage(w))
      invokeRestart("muffleWarning")
    }
    tryCatch(
      withCallingHandlers(warning = note, {
        returned <- unpack(if (weighted) fit(X, y, weights = columns[, p + 2]) else fit(X, y), X)
        c(returned = returned, warned = quoted(c(warned, "")[1]))
      }),
      error = function(e) failure("raised", paste("stopped with:", conditionMessage(e)))
    )
  }

  problem <- tryCatch({
    source(arguments[1])
    fit <- get0(arguments[2], globalenv(), mode = "function", inherits = FALSE)
    if (is.null(fit)) failure("missing", paste(arguments[1], "defines no function named", arguments[2]))
  }, error = function(e) failure("unloadable", conditionMessage(e)))
  reply("loaded", problem)
  if (is.null(problem)) {
    for (index in seq(as.integer(arguments[4]), as.integer(arguments[5]) - 1L)) {
      reply(index, answer(fit, file.path(folder, paste0(index, ".bin"))))
    }
  }
})
