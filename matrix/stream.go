package matrix

import (
	"context"
	"slices"
)

// Element is the type that a stream's numbers were stored in. It sets the
// default tolerance and the level below which a singular value is noise.
type Element int

// The element types. Integers wider than 8 bits and numbers read from text are
// Float64. Float16 values are delivered as float32.
const (
	Float64 Element = iota
	Float32
	Float16
	Uint8
	Int8
)

// Epsilon returns the relative spacing of the type's values near 1. Integers
// are exact, so they have that of float64.
func (e Element) Epsilon() float64 {
	switch e {
	case Float32:
		return 0x1p-23
	case Float16:
		return 0x1p-10
	default:
		return 0x1p-52
	}
}

// Schema describes the rows of a stream.
type Schema struct {
	Cols       int      // the number of variables
	Rows       int      // the number of rows, or 0 if it is not known in advance
	Names      []string // a name for each variable, or nil
	LabelNames []string // a name, perhaps empty, for each label column
	Element    Element  // the type of every block's values
	Sparse     bool     // whether the blocks are CSR matrices
	Stored     int      // about how many entries sparse rows store in all, or 0 if it is not known
	Elastic    bool     // whether the rows may have more columns, all zero, than they show
	ID         int      // which label column names the rows
	Joined     int      // how many of the last label columns come from a sample sheet
	Sources    []string // the files and folders that the rows are read from, as they were named
	NA         []string // further spellings of a missing value, which the reader has dealt with
	Layout     Layout   // the shape that the rows had in their file
	Transposed bool     // the rows are the file's columns
	Places     *Places  // nil if the file has just the variables, and then the labels
	Coding

	// Live says that the rows come as they happen, so that each block is to be
	// answered without waiting for the next, and that they may have Problems.
	Live bool

	// Variants, if not nil, says that the rows are genotypes, and describes each column.
	Variants []Variant

	// Counts says that the file is one of cells by genes, so that a row's total
	// is over all its genes, whichever of them are analysed.
	Counts bool
	Genes  *Genes // of such a file, or nil
	Picked bool   // such rows have only some of their genes; see Abilities.Whole
	Chosen []int  // in Abilities.Whole, the rising columns that were picked

	// Answers, unless it is nil, limits the labels that may be analysed as categories.
	Answers *Answers
}

// Answers tells a fit of categories what the options for reading made of the columns.
type Answers struct {
	Words   []string // the labels that no option or rule sets apart as mere labels
	Certain []string // those of them that were said to hold categories
	Chosen  bool     // the variables were named, so the columns of numbers are wanted too
}

// Places says where the variables and the labels lay among the columns of their file.
type Places struct {
	Names             []string // of all the file's columns, or nil
	Variables, Labels []int    // from 0
}

// Block is a run of consecutive rows.
type Block struct {
	Values  Matrix
	Weights []float64  // a frequency for each row, or nil for all ones
	Labels  [][]string // Labels[c][i] is the text of label column c in row i
	// Problems is nil, or says for each row of a live stream why it could not be
	// read, with "" for a good one. The values of a bad row are NaN.
	Problems []string
}

// Len returns the number of rows.
func (b Block) Len() int {
	if b.Values == nil {
		return 0
	}
	rows, _ := b.Values.Dims()
	return rows
}

// Validate reports a block whose values are malformed, or whose weights or
// labels are not one for each row.
func (b Block) Validate() error {
	switch b.Values.(type) {
	case nil:
		return &ShapeError{"the matrix is nil"}
	case Table, *Table:
		return &ShapeError{"the values of a block are a Dense or a CSR, not a Table; pass the table's own Block"}
	}
	if err := b.Values.Validate(); err != nil {
		return err
	}
	n := b.Len()
	if b.Weights != nil && len(b.Weights) != n || b.Problems != nil && len(b.Problems) != n || slices.ContainsFunc(b.Labels, func(c []string) bool { return len(c) != n }) {
		return ShapeErrorf("there are %d rows, but not as many weights or labels", n)
	}
	return nil
}

// Slice returns rows from to to, the end excluded, sharing b's storage.
func (b Block) Slice(from, to int) Block {
	s := Block{Values: b.Values.rowRange(from, to)}
	if b.Weights != nil {
		s.Weights = b.Weights[from:to]
	}
	if b.Problems != nil {
		s.Problems = b.Problems[from:to]
	}
	for _, column := range b.Labels {
		s.Labels = append(s.Labels, column[from:to])
	}
	return s
}

// Stream delivers the rows of a matrix in order, a block at a time. One that
// can do more says so by being a [Dataset].
type Stream interface {
	Schema() Schema
	// Next returns the next rows, or io.EOF after the last. The caller must
	// not change the block, and may use it until the next call.
	Next(ctx context.Context) (Block, error)
}

// Dataset is a stream that states what it can do, and knows where its rows come
// from. A fit reads it from the first row if it can rewind.
type Dataset interface {
	Stream
	// Abilities may grow after a pass.
	Abilities() Abilities
	// Locate describes a cell of a row already delivered, such as
	// `data.csv, line 7, column "height"`. Both indices count from 0; column
	// -1 stands for the whole row.
	Locate(row, column int) string
	// Remarks say how the rows were read. They are complete after io.EOF.
	Remarks() []Remark
}

// Abilities is what a data set can do beside delivering its rows once. Whatever
// a fit needs and does not find here, it makes up for: it takes the engine that
// is accurate in one pass, or keeps the rows in memory or in a temporary file.
type Abilities struct {
	// Rewind, if not nil, starts again at the first row.
	Rewind func() error
	// Index, if not nil, reads rows in any order, so that every thread can fetch its own.
	Index Index
	// Labels, if not nil, returns the label columns of the rows that Index reads
	// for the same range. It is safe for concurrent use.
	Labels func(from, to int) ([][]string, error)
	// Stored, if not nil, returns at little cost about how many entries Index reads for
	// a range of sparse rows, so that long ones can be read fewer at a time. It is
	// safe for concurrent use.
	Stored func(from, to int) int
	// Slow says that Index has to unpack the rows, so that a fit which makes
	// several passes had better keep a copy.
	Slow bool
	// Load, if not nil, returns every row more cheaply than Next does, labels
	// included, whatever has been read before. The block stays valid as long as
	// the stream or, if ctx comes from a fit, until that returns. Load returns a
	// [*MemoryError] if it takes more than limit bytes, and
	// errors.ErrUnsupported if it finds no cheap way after all.
	Load func(ctx context.Context, limit int64) (Block, error)
	// InMemory says that Load costs neither time nor memory.
	InMemory bool
	// Calls, if not nil, gives rows of genotypes by variant, without unpacking them.
	Calls Calls
	// Spools says that there will be an Index after one whole pass.
	Spools bool
	// Whole, if not nil, has the same rows with all the genes that these were
	// picked from. The two share their position, so rewind when changing over.
	Whole Dataset
}

// Index reads any range of rows. It is safe for concurrent use.
type Index interface {
	// Len returns the number of rows.
	Len() int
	// ReadRows returns rows from to to, the end excluded. It may leave out the
	// labels. The block may live in *scratch, which ReadRows grows as needed.
	ReadRows(from, to int, scratch *[]byte) (Block, error)
}
