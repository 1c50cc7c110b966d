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
supplementary <- function(case, fit) {
  names <- sub("^[a-z]+[.]", "", rownames(fit$quali.sup$coord))
  put(case, "supplementary coord", fit$quali.sup$coord, names)
  put(case, "supplementary v.test", fit$quali.sup$v.test, names)
  put(case, "supplementary eta2", fit$quali.sup$eta2)
  put(case, "supplementary number", fit$quanti.sup$coord)
}
districts <- cbind(journeys, km = c(0.5, 2, 3.5, 9, 4, 14), side = factor(c("east", "west", "east", "north", "west", "east")))
supplementary("ca aside", CA(districts, quanti.sup = 6, quali.sup = 7, graph = FALSE))
supplementary("mca aside", MCA(transform(complete[, -8], satisfaction = factor(satisfaction)), quali.sup = 2, quanti.sup = 7, graph = FALSE))
supplementary("famd aside", FAMD(complete, sup.var = c(2, 7), graph = FALSE))
write.csv(out, "factominer.csv", row.names = FALSE, quote = FALSE)
