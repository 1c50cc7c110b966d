// Package source is the contract between the package format and the readers
// and writers of the single formats.
package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/matrix"
)

// The limits that every reader keeps. docs/formats.md states them.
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

// Header says whether a table's first row holds names.
type Header string

// The values of [Header].
const (
	HeaderAuto Header = ""
	HeaderYes  Header = "yes"
	HeaderNo   Header = "no"
)

// Options say how to read. The zero value of each leaves it to the reader, and
// format.Options documents them. Messages name them as flags, in kebab case.
//
// A reader never transposes: its caller does, afterwards, so that every option
// speaks of the file as it is stored.
type Options struct {
	Format, Encoding                  string
	Delimiter, Decimal, Thousands     string
	Header                            Header
	Skip, SkipAfterHeader, SkipFooter int
	NA                                []string
	Sheet, Array, Field               string
	ID, Columns, Exclude              []string
	Weights                           string
	Triplets                          []string
	Repeats                           string
	Width                             int
	Transpose                         bool
	Threads                           int
	Memory                            int64
	Wanted, WantedLabels              []string
	WantedCols                        int
}

// Input is a file or a pipe, opened. Its owner closes it after the reader.
type Input struct {
	Name   string        // for messages
	Reader *bufio.Reader // the bytes from the start, decompressed
	At     io.ReaderAt   // the same bytes in any order; nil for a pipe or a compressed file
	Size   int64         // the number of bytes in At

	// Map returns bytes of At without copying them, to be read until the input
	// is closed, or nil if it cannot. Map itself may be nil.
	Map func(offset, size int64) []byte
}

// Bytes returns an input that reads data.
func Bytes(name string, data []byte) Input {
	return Input{Name: name, Reader: bufio.NewReader(bytes.NewReader(data)), At: bytes.NewReader(data), Size: int64(len(data))}
}

// Errorf returns an error that begins with the input's name.
func (in Input) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", in.Name, fmt.Errorf(format, args...))
}

// Reader reads one input once. It may also be a [matrix.Indexer] or a
// [matrix.Loader]. Its errors, notes and warnings name the input.
type Reader interface {
	matrix.Stream
	matrix.Locator
	// Notes say how the input was read. They are complete after io.EOF.
	Notes() []string
	// Warnings say what may not be as the user meant. They are complete after io.EOF.
	Warnings() []string
	// Close stops the reader's goroutines. Locate, Notes and Warnings still work.
	Close() error
}

// IndexOf returns the index of a stream, or nil if it has none.
func IndexOf(s matrix.Stream) matrix.Index {
	if indexer, ok := s.(matrix.Indexer); ok {
		return indexer.Index()
	}
	return nil
}

// Load returns all rows of a stream that is a [matrix.Loader].
func Load(ctx context.Context, s matrix.Stream, limit int64) (matrix.Block, error) {
	if loader, ok := s.(matrix.Loader); ok {
		return loader.Load(ctx, limit)
	}
	return matrix.Block{}, errors.ErrUnsupported
}

// Rewind starts a stream again if it is a [matrix.Rewinder]. A reader that is
// none, or returns errors.ErrUnsupported, is opened anew instead.
func Rewind(s matrix.Stream) error {
	if rewinder, ok := s.(matrix.Rewinder); ok {
		return rewinder.Rewind()
	}
	return errors.ErrUnsupported
}

// Each calls use with every remaining block of a stream.
func Each(ctx context.Context, s matrix.Stream, use func(matrix.Block) error) error {
	for {
		block, err := s.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(block)
		}
		if err != nil {
			return err
		}
	}
}

// Opener starts reading an input, far enough to know its schema.
type Opener func(ctx context.Context, in Input, opts Options) (Reader, error)

// Writer writes rows in one format. Blocks are dense or CSR, of any element
// type; weights are not written.
type Writer interface {
	Write(matrix.Block) error
	// Close writes what is still buffered and ends the format. It leaves the
	// destination open.
	Close() error
}

// Discarder is a writer that holds temporary files, which Discard releases
// when the output is given up and Close is not called.
type Discarder interface {
	Discard()
}

// WriteOptions say how to write.
type WriteOptions struct {
	Terminal bool // the destination is a terminal
	Threads  int
}

// Creator starts writing to w. The schema's Rows is 0 if it is not known.
type Creator func(w io.Writer, schema matrix.Schema, opts WriteOptions) (Writer, error)

// Remarks collects notes and warnings, each once. Readers embed it.
type Remarks struct {
	notes, warnings []string
}

// Notef adds a note.
func (r *Remarks) Notef(format string, args ...any) {
	r.notes = appendNew(r.notes, fmt.Sprintf(format, args...))
}

// Warnf adds a warning.
func (r *Remarks) Warnf(format string, args ...any) {
	r.warnings = appendNew(r.warnings, fmt.Sprintf(format, args...))
}

// Notes returns the notes so far.
func (r *Remarks) Notes() []string { return r.notes }

// Warnings returns the warnings so far.
func (r *Remarks) Warnings() []string { return r.warnings }

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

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

// NumberLabel returns a float of the given bits as a label: without an exponent
// if it is of ordinary size, and empty if it is missing.
func NumberLabel(value float64, bits int) string {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return ""
	case size == math.Trunc(size) && size < 1e21:
		return strconv.FormatFloat(value, 'f', 0, bits)
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}

// CheckSparse refuses a sparse matrix past the limits, or one that takes too
// much memory to build at bytesPerEntry.
func (in Input) CheckSparse(rows, cols, entries int64, bytesPerEntry float64, opts Options) error {
	switch {
	case rows < 1 || cols < 1:
		return in.Errorf("it holds no numbers: its shape is %d × %d", rows, cols)
	case rows > MaxSparseSide || cols > MaxSparseSide:
		return in.Errorf("its shape is %d × %d, and the limit for each side of a sparse matrix is %d", rows, cols, MaxSparseSide)
	}
	return budget.Check("reading "+in.Name, 8*float64(rows+cols)+bytesPerEntry*float64(entries), opts.Memory)
}
