// Package format opens and creates data files by name: text tables, Excel
// workbooks, NumPy and SciPy arrays, Parquet, Arrow, Matrix Market and more.
//
// An error is a [*FileError], a [*ModelError], a [*matrix.OptionError] for
// options that are wrong whatever the file, or that of the context. Messages are
// written for the person who gave the file, and name an option as in Options.Skip.
package format

import (
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// Options say how to read. The zero value leaves everything to the file; see
// [options.Read] for the fields.
type Options = options.Read

// Header says whether a table's first row holds names.
type Header = options.Header

// The values of [Header].
const (
	HeaderAuto = options.HeaderAuto
	HeaderYes  = options.HeaderYes
	HeaderNo   = options.HeaderNo
)

func check(o Options) error {
	for option, n := range map[string]int{"Skip": o.Skip, "SkipAfterHeader": o.SkipAfterHeader, "SkipFooter": o.SkipFooter, "Width": o.Width} {
		if n < 0 {
			return matrix.OptionErrorf(option, "it cannot be negative, but is %d", n)
		}
	}
	if o.Header != HeaderAuto && o.Header != HeaderYes && o.Header != HeaderNo {
		return matrix.OptionErrorf("Header", "it is yes or no, not %q", o.Header)
	}
	if o.Transpose && o.Weights != "" {
		return matrix.OptionErrorf("Weights", "it names a column of the file, which Options.Transpose makes a row; use one or the other")
	}
	return nil
}

// IsMissing reports whether a cell is empty, or one of the words that programs
// write for no value, such as NA, NaN and #N/A. Options.NA adds to them.
func IsMissing(text string) bool { return table.IsMissing([]byte(strings.TrimSpace(text))) }
