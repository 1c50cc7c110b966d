package bridge

import (
	"context"
	"encoding/json"
	"os"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// data describes the rows of a request. It has one of Dense, Sparse and Files.
type data struct {
	Rows  int      `json:"rows"`
	Cols  int      `json:"cols"`
	Names []string `json:"names"`

	Dense  []piece `json:"dense"`
	Sparse *sparse `json:"sparse"`

	Files   []path   `json:"files"`
	Options settings `json:"options"`
}

// path is the name of a file: a string or, if it is not UTF-8, a list of bytes.
type path string

func (p *path) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		return json.Unmarshal(text, (*string)(p))
	}
	var name []byte
	err := json.Unmarshal(text, &name)
	*p = path(name)
	return err
}

// span is one of the caller's buffers, as numbers of a type such as f8 or i4.
type span struct {
	Buffer int    `json:"buffer"`
	Type   string `json:"type"`
}

// numbers returns the content of a buffer, which the caller says holds Ts.
func numbers[T scratch.Scalar](j *job, s span) ([]T, error) {
	if s.Buffer < 0 || s.Buffer >= len(j.buffers) {
		return nil, badRequest("there is no buffer %d", s.Buffer)
	}
	memory := j.buffers[s.Buffer]
	if len(memory) > 0 && !scratch.Aligned(memory, scratch.SizeOf[T]()) {
		return nil, badRequest("buffer %d is not aligned for %s", s.Buffer, s.Type)
	}
	return scratch.As[T](memory), nil
}

// open returns the request's rows. Files are read for a model with this contract,
// and are closed when the call ends.
func (j *job) open(ctx context.Context, expect matrix.Contract) (matrix.Dataset, error) {
	d := j.Data
	switch {
	case d == nil:
		return nil, badRequest("%s needs data", j.Op)
	case len(d.Files) > 0:
		return j.openFiles(ctx, expect)
	case d.Rows < 0 || d.Cols < 1 || d.Rows > mostValues/d.Cols && d.Sparse == nil || d.Cols > mostSide:
		return nil, matrix.ShapeErrorf("a matrix cannot be %d × %d", d.Rows, d.Cols)
	case d.Sparse != nil:
		values, err := j.openSparse(ctx)
		return matrix.Table{Block: matrix.Block{Values: values}, Names: d.Names}.Stream(), err
	}
	return j.openDense()
}

// The largest sizes, so that no product of them overflows.
const mostSide, mostValues = 1<<31 - 3, 1 << 56

// names returns those of the files, or nil. So does a nil d.
func (d *data) names() (names []string) {
	for i := 0; d != nil && i < len(d.Files); i++ {
		names = append(names, string(d.Files[i]))
	}
	return names
}

// reading returns the options for the request's files.
func (j *job) reading(expect matrix.Contract) (format.Options, error) {
	opts := format.Options{Threads: j.Threads, Expect: expect, Stdin: os.Stdin}
	if j.Op == "eigh" { // the columns of such a matrix are no samples, in which a code would stand out
		opts.Real = []string{"all"}
	}
	err := apply(j.Data.Options, &opts)
	return opts, err
}

func (j *job) openFiles(ctx context.Context, expect matrix.Contract) (matrix.Dataset, error) {
	opts, err := j.reading(expect)
	if err != nil {
		return nil, err
	}
	reader, err := format.Open(ctx, opts, j.Data.names()...)
	if err != nil {
		return nil, err
	}
	run.Defer(ctx, reader.Close)
	return reader, nil
}
