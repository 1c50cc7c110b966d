// Package source is the contract between the package format and the readers
// and writers of the single formats.
package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// The limits that every reader keeps. docs/limits.md states them.
const (
	MaxColumns    = 1 << 24   // columns of a dense matrix
	MaxSparseSide = 1 << 28   // rows, and columns, of a sparse matrix
	MaxLine       = 256 << 20 // bytes in one record of text
	MaxUnpacked   = 2 << 30   // bytes of a compressed part that has to be unpacked whole
)

// BlockBytes is about the size of the values in a block that a reader delivers.
const BlockBytes = 2 << 20

// BlockRows returns how many rows of rowBytes each make a block.
func BlockRows(rowBytes int) int { return max(1, BlockBytes/max(1, rowBytes)) }

// Input is a file or a pipe, opened. Its owner closes it after the reader.
type Input struct {
	Name   string        // for messages
	Reader *bufio.Reader // the bytes from the start, decompressed
	At     io.ReaderAt   // the same bytes in any order; nil for a pipe or a compressed file
	Size   int64         // the number of bytes in At
	Sample string        // what tells it from other inputs that are read with it, or ""
	Live   bool          // a pipe whose rows are wanted as they come; see Options.Live

	Slice *Slice // the rows that are wanted, or nil for all

	// Map returns bytes of At without copying them, or nil if it cannot or ctx does
	// not allow it (see [scratch.Borrow]). Map itself may be nil.
	Map func(ctx context.Context, offset, size int64) []byte
}

// ErrStopped ends a live input whose pipe is still open.
var ErrStopped = errors.New("the reading was stopped")

// Bytes returns an input that reads data.
func Bytes(name string, data []byte) Input {
	return Input{Name: name, Reader: bufio.NewReader(bytes.NewReader(data)), At: bytes.NewReader(data), Size: int64(len(data))}
}

// Stage copies at most limit bytes of a pipe to a store, where they can be read
// in any order until the account of ctx ends.
func (in Input) Stage(ctx context.Context, limit int64) (Input, error) {
	store := new(scratch.Store)
	run.Defer(ctx, store.Close)
	_, err := io.Copy(store, io.LimitReader(in.Reader, limit))
	if err = cmp.Or(err, store.Finish()); err != nil {
		return in, in.Errorf("%w", err)
	}
	return Input{Name: in.Name, Reader: store.Reader(), At: store, Size: store.Size()}, nil
}

// Folder is an input whose files make one matrix together.
type Folder struct {
	Name    string // for messages
	Path    string
	Sample  string                           // as in an Input
	Names   []string                         // of its files, in their natural order
	Open    func(path string) (Input, error) // the inputs are closed with the folder
	Joined  bool                             // other inputs are read with it
	Follows bool                             // one of them is a folder like it, whose working memory it can use
}

// Errorf returns an error that begins with the input's name.
func (in Input) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", in.Name, fmt.Errorf(format, args...))
}

// Reader reads one input. Its errors and remarks name the input. One that cannot
// rewind is opened anew instead.
type Reader interface {
	matrix.Dataset
	// Add takes the remarks of whoever opened the reader.
	Add(...matrix.Remark)
	// Close stops the reader's goroutines. Schema, Locate and Remarks still work.
	Close() error
}

// LongIntegers marks a reader whose values are stored as 64-bit integers, of
// which a float64 may not keep every digit.
type LongIntegers struct{ Reader }

// Sequential is embedded by a reader that can only go from its first row to its last.
type Sequential struct{ run.Log }

// Abilities states none.
func (Sequential) Abilities() matrix.Abilities { return matrix.Abilities{} }

// Opener starts reading an input, far enough to know its schema. What the reader
// holds it draws from the account of ctx, which ends when the input is closed.
// It never transposes: its caller does, afterwards.
type Opener func(ctx context.Context, in Input, opts options.Read) (Reader, error)

// Writer writes rows in one format. Blocks are dense or CSR, of any element
// type; weights are not written.
type Writer interface {
	Write(matrix.Block) error
	// Close writes what is still buffered and ends the format. It leaves the
	// destination open.
	Close() error
}

// WriteOptions say how to write.
type WriteOptions struct {
	Terminal bool // the destination is a terminal
	Threads  int
	// Scratch returns a store that is closed with the output, also if that is given up.
	Scratch func() *scratch.Store
}

// Creator starts writing to w. The schema's Rows is 0 if it is not known.
type Creator func(w io.Writer, schema matrix.Schema, opts WriteOptions) (Writer, error)

// Place describes a cell of a format that has rows but no lines. The indices
// count from 0, column -1 is the whole row, and names may be nil.
func Place(name string, row, column int, names []string) string {
	switch {
	case column < 0:
		return fmt.Sprintf("%s, row %d", name, row+1)
	case column < len(names):
		return fmt.Sprintf("%s, row %d, column %q", name, row+1, names[column])
	}
	return fmt.Sprintf("%s, row %d, column %d", name, row+1, column+1)
}

// CheckShape refuses a sparse matrix that is empty or past the limits.
func (in Input) CheckShape(rows, cols int64) error {
	switch {
	case rows < 1 || cols < 1:
		return in.Errorf("it holds no numbers: its shape is %d × %d", rows, cols)
	case rows > MaxSparseSide || cols > MaxSparseSide:
		return in.Errorf("its shape is %d × %d, and the limit for each side of a sparse matrix is %d", rows, cols, MaxSparseSide)
	}
	return nil
}

// ReadAs returns the remark that sums up how an input was read. It tells of a
// decision if it lists columns that were left out unasked.
func ReadAs(text string, leftOut bool) matrix.Remark {
	if leftOut {
		return matrix.Decision.Remark("columns-left-out", "%s", text)
	}
	return matrix.Note.Remark("read-as", "%s", text)
}

// NumbersAndText counts the columns for a fit that may analyse both, to which text is not just labels.
func NumbersAndText(s matrix.Schema) string {
	return fmt.Sprintf("%s of numbers and %d of text", run.Counted(s.Cols, "column"), len(s.LabelNames))
}
