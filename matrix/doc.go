// Package matrix holds what the other packages take and return: dense and
// sparse matrices, streams of rows, block operators, and the errors, remarks
// and conventions that every fit shares.
//
// Rows are observations and columns are variables. A missing value is NaN.
//
// Errors and remarks name an option by its field, as in "Options.Scale".
package matrix
