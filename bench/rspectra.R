# Finds k singular triplets with RSpectra for each line of the input, and prints the time and the values.
# The file holds the sizes, then the column starts, rows and values of a sparse matrix.
arguments <- commandArgs(trailingOnly = TRUE)
file <- file(arguments[1], "rb")
size <- readBin(file, "integer", 3)
starts <- readBin(file, "integer", size[2] + 1)
rows <- readBin(file, "integer", size[3])
values <- readBin(file, "double", size[3])
close(file)
a <- Matrix::sparseMatrix(i = rows, p = starts, x = values, dims = size[1:2], index1 = FALSE)

turns <- file("stdin", "r")
while (length(readLines(turns, 1)) > 0) {
  time <- system.time(fit <- RSpectra::svds(a, as.integer(arguments[2]), opts = list(tol = 1e-6)))
  cat(sprintf('{"seconds": %f, "values": [%s]}\n', time[["elapsed"]], toString(sprintf("%.17g", fit$d))))
  flush(stdout())
}
