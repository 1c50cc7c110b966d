// Package format opens and creates data files by name: text tables, Excel
// workbooks, NumPy and SciPy arrays, Parquet, Arrow, Matrix Market and more.
//
// Its messages are written for the person who gave the file, and name each
// option as the command's flag: SkipAfterHeader is --skip-after-header.
package format

import (
	"fmt"
	"io"

	"github.com/eckart-go/eckart/internal/formats/source"
)

// Header says whether a table's first row holds names.
type Header string

// The values of [Header].
const (
	HeaderAuto Header = ""
	HeaderYes  Header = "yes"
	HeaderNo   Header = "no"
)

// Options say how to read. The zero value leaves everything to the file. They
// speak of the file as it is stored, also under Transpose.
type Options struct {
	Format   string // one of [Formats]; by default the content and the extension tell
	Encoding string // of text without a byte-order mark; by default UTF-8

	Delimiter, Decimal, Thousands string // the separators of a text table
	Header                        Header
	Skip                          int      // rows above the header
	SkipAfterHeader               int      // rows between the header and the data
	SkipFooter                    int      // rows after the data
	NA                            []string // more spellings of a missing value

	Sheet string // of a workbook
	Array string // of an .npz
	Field string // the list of numbers in JSON Lines, Parquet or Arrow

	// Columns are given by name or by position from 1, or as a range of either,
	// such as "2-5", "a:d" or "3-".
	ID      []string // columns that are labels
	Columns []string // the only columns that are variables
	Exclude []string // columns that are left out
	Weights string   // the column of row weights

	Triplets []string // the columns of a table that give row, column and value
	Repeats  string   // what to make of a cell that Triplets give twice

	Width     int  // the values in a row of raw float32 or LIBSVM
	Transpose bool // take the file's columns as the rows

	Threads int   // by default, every processor
	Memory  int64 // in bytes; by default a share of the machine's

	// A model that will take the rows may say what it needs.
	Wanted       []string // its columns' names; other columns need not hold numbers
	WantedCols   int      // its width, for a file that has no names or ends in columns of zeros
	WantedLabels []string // columns to take as labels, if the file has them, though they hold numbers

	Stdin   io.Reader // what the name "-" reads
	OnePass bool      // the caller will not rewind, so a pipe need not be spooled
}

func (o Options) check() error {
	for flag, n := range map[string]int{"--skip": o.Skip, "--skip-after-header": o.SkipAfterHeader, "--skip-footer": o.SkipFooter, "--width": o.Width} {
		if n < 0 {
			return fmt.Errorf("%s cannot be negative, but is %d", flag, n)
		}
	}
	if o.Header != HeaderAuto && o.Header != HeaderYes && o.Header != HeaderNo {
		return fmt.Errorf("--header is yes or no, not %q", o.Header)
	}
	if o.Transpose && o.Weights != "" {
		return fmt.Errorf("--weights names a column of the file, which --transpose makes a row; use one or the other")
	}
	return nil
}

func (o Options) forReaders() source.Options {
	if o.Transpose {
		o.Wanted, o.WantedCols, o.WantedLabels = nil, 0, nil // they speak of the file's rows
	}
	return source.Options{
		Format: o.Format, Encoding: o.Encoding,
		Delimiter: o.Delimiter, Decimal: o.Decimal, Thousands: o.Thousands, Header: source.Header(o.Header),
		Skip: o.Skip, SkipAfterHeader: o.SkipAfterHeader, SkipFooter: o.SkipFooter, NA: o.NA,
		Sheet: o.Sheet, Array: o.Array, Field: o.Field,
		ID: o.ID, Columns: o.Columns, Exclude: o.Exclude, Weights: o.Weights,
		Triplets: o.Triplets, Repeats: o.Repeats, Width: o.Width, Transpose: o.Transpose,
		Threads: o.Threads, Memory: o.Memory, Wanted: o.Wanted, WantedCols: o.WantedCols, WantedLabels: o.WantedLabels,
	}
}

// ModelError reports a saved model or summary that was given as data.
type ModelError struct {
	Name string // of the file
	Kind string // as the file states it, such as "pca" or "summary"
}

func (e *ModelError) Error() string {
	return fmt.Sprintf("%s is a saved model or summary (of kind %.40q), not data; eckart info describes it", e.Name, e.Kind)
}
