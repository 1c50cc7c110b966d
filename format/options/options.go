// Package options declares the options of the package format, which the readers
// of the single formats share. Programs call the type format.Options.
package options

import (
	"io"
	"io/fs"

	"github.com/eckart-go/eckart/matrix"
)

// Header says whether a table's first row holds names.
type Header string

// The values of [Header].
const (
	HeaderAuto Header = ""
	HeaderYes  Header = "yes"
	HeaderNo   Header = "no"
)

// Read says how to read. The zero value leaves everything to the file. The fields
// speak of the file as it is stored, also under Transpose.
type Read struct {
	Format   string // one of format.Formats; by default the content and the extension tell
	Encoding string // of text without a byte-order mark; by default UTF-8

	Delimiter, Decimal, Thousands string // the separators of a text table
	Header                        Header
	Skip                          int      // rows above the header
	SkipAfterHeader               int      // rows between the header and the data
	SkipFooter                    int      // rows after the data
	KeepTotals                    bool     // a row or column that seems to sum up others is data
	NA                            []string // more spellings of a missing value
	Real                          []string // numbers that look like codes for no value but are not, or "all"

	Sheet string // of a workbook
	Array string // of an .npz, or its path in an HDF5 file
	Field string // the list of numbers in a table, JSON Lines, Parquet or Arrow

	Layer       string   // of an .h5ad, or "raw"; by default X
	Genome      string   // the only one whose genes are read
	FeatureType []string // such as "Antibody Capture", or "all"; by default gene expression

	// Columns are given by name or by position from 1, or as a range of either,
	// such as "2-5", "a:d" or "3-", or as a pattern, such as "MT-*".
	ID      []string // columns that are labels
	Columns []string // the only columns that are variables
	Exclude []string // columns that are left out
	Weights string   // the column of row weights
	// Keep names columns that are read although Columns leaves them out, for a caller
	// that sets them aside itself. It may also name columns that the file lacks.
	Keep []string

	// Categorical reads a table for a fit that analyses words too. No column need
	// then hold numbers, and one that mixes numbers and words keeps its text.
	Categorical bool
	Categories  []string // columns whose cells are categories, even if they are numbers; implies Categorical

	// Metadata names a sample sheet: a text table or a workbook, whose columns
	// become further labels of the rows that it names.
	Metadata    string
	MetadataKey string // its column of names; by default the one that matches a label

	Triplets []string // the columns of a table that give row, column and value; with no value, each line counts 1
	Repeats  string   // what to make of a cell that Triplets give twice

	AllWords bool // count also the words of documents that are too common to tell them apart

	Width     int  // the values in a row of raw float32 or LIBSVM
	Transpose bool // take the file's columns as the rows

	Threads int   // by default, every processor
	Memory  int64 // in bytes; by default a share of the machine's

	// Expect is the contract of a model that will take the rows. Its label
	// columns are then read as text, and columns that it does not name need not
	// hold numbers.
	Expect matrix.Contract

	// FS, unless it is nil, has the files and the folders of parts that are named.
	// Its files need a ReadAt method, and are not watched for changes.
	FS fs.FS

	Stdin   io.Reader // what the name "-" reads
	OnePass bool      // the caller will not rewind, so a pipe need not be spooled

	// Live reads a pipe of plain text or JSON Lines as a stream that may never end,
	// by the contract in Expect. Each row is delivered as soon as it has come, and a
	// bad one with its problem; see [matrix.Schema]. It implies OnePass.
	Live bool
}

// Selects reports whether any option chooses columns.
func (o Read) Selects() bool {
	return len(o.ID)+len(o.Columns)+len(o.Exclude) > 0 || o.Weights != ""
}
