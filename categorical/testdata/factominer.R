# Writes factominer.csv, as FactoMineR 2.13 did. Run it in this folder with Rscript.
library(FactoMineR)
survey <- read.csv("../../examples/survey.csv", stringsAsFactors = TRUE, na.strings = "")[, -(1:2)]
journeys <- read.csv("../../examples/journeys.csv", row.names = 1)[1:6, 1:5]
out <- NULL
put <- function(case, what, x, names = rownames(x)) {
  out <<- rbind(out, data.frame(case, what, name = names, signif(unname(as.matrix(x)[, 1:3, drop = FALSE]), 12)))
}
results <- function(case, fit, rows, parts, names) {
  put(case, "eigenvalues", t(fit$eig[, 1]), "")
  for (what in c("coord", "contrib", "cos2")) {
    put(case, paste("row", what), rows[[what]][1:6, ], 1:6)
    put(case, what, do.call(rbind, lapply(parts, `[[`, what)), names)
  }
}
categories <- function(x) unlist(lapply(names(x), function(q) if (is.factor(x[[q]])) paste0(q, "=", levels(x[[q]]))))
mca <- function(case, x, names = categories(x), ...) {
  fit <- MCA(x, graph = FALSE, ...)
  results(case, fit, fit$ind, list(fit$var), names)
  put(case, "links", fit$var$eta2)
}
famd <- function(case, x, ...) {
  fit <- FAMD(x, graph = FALSE, ...)
  results(case, fit, fit$ind, list(fit$quanti.var, fit$quali.var), c(rownames(fit$quanti.var$coord), categories(x)))
  put(case, "links", fit$var$coord)
}
fit <- CA(journeys, graph = FALSE)
results("ca", fit, fit$row, list(fit$col), colnames(journeys))
complete <- na.omit(survey)
famd("famd", complete)
famd("famd weighted", complete[, -7], row.w = complete$age)
answers <- transform(survey[, 1:6], satisfaction = factor(satisfaction))
mca("mca", na.omit(answers))
mca("mca with gaps", answers, append(categories(answers), "shopping=(missing)", match("shopping=online", categories(answers))))
write.csv(out, "factominer.csv", row.names = FALSE, quote = FALSE)
