package spark

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/prep"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// task is what every worker of one job is told. Spark and the driver carry it,
// and the parts that answer it, without looking inside.
type task struct {
	Version string
	Layout  layout

	Steps   prep.Steps
	Present bool // in place of the steps, make each value 1 if it is nonzero
	Pass    solve.Pass

	Encoding Encoding
}

// Encoding is a saved model and how to apply it.
type Encoding struct {
	Model   []byte
	K       int
	Missing string
}

// Encoder returns the dense scores of some rows.
type Encoder func(ctx context.Context, x matrix.Matrix) (matrix.Matrix, error)

func marshal[T task | solve.Part](value *T) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	if err == nil && buffer.Len() > longestMessage {
		err = &matrix.OptionError{Option: "K", Problem: "a block of these vectors is over the 2 GiB that Spark holds in one value; use fewer columns or components"}
	}
	return buffer.Bytes(), err
}

func unmarshal[T task | solve.Part](message []byte) (*T, error) {
	value := new(T)
	return value, gob.NewDecoder(bytes.NewReader(message)).Decode(value)
}

// Worker is this program's part in a Spark task. It keeps no state, so Spark
// may run a task again whenever it likes.
type Worker struct {
	Version   string // of this build, which must be the driver's
	Partition int
	Threads   int
	Open      func(Encoding) (Encoder, error)
}

// Work does one step, reading r and answering on w:
//
//	reduce  a task and an Arrow stream give a part
//	merge   any number of parts give one
//	score   a task, and then each batch of an Arrow stream gives its scores
func (worker Worker) Work(ctx context.Context, step string, r io.Reader, w io.Writer) error {
	if step == "merge" {
		return worker.merge(r, w)
	}
	message, err := receive(r)
	if err != nil {
		return err
	}
	t, err := unmarshal[task](message)
	if err != nil || t.Version != worker.Version {
		return fmt.Errorf("the executors' build of Eckart is %s, which is not the driver's; give --worker-binary the same version", worker.Version)
	}
	stream, err := readBatches(r, t.Layout, worker.Partition)
	if err != nil {
		return err
	}
	if step == "score" {
		return worker.score(ctx, t.Encoding, stream, w)
	}
	prepared := t.Steps.Stream(stream)
	if t.Present {
		prepared = dataset.Map(stream, stream.Schema(), present)
	}
	part, err := t.Pass.Run(ctx, prepared, worker.Threads, t.Layout.chunkRows())
	if err != nil {
		return err
	}
	return sendPart(w, part)
}

func sendPart(w io.Writer, part *solve.Part) error {
	message, err := marshal(part)
	if err != nil {
		return err
	}
	return send(w, message)
}

// merger adds up parts in the order in which they come.
type merger struct {
	threads int
	total   *solve.Part
}

func (m *merger) add(message []byte) error {
	part, err := unmarshal[solve.Part](message)
	if err == nil && m.total != nil {
		part, err = solve.MergeParts(m.threads, m.total, part)
	}
	m.total = part
	return err
}

func (worker Worker) merge(r io.Reader, w io.Writer) error {
	m := merger{threads: worker.Threads}
	for {
		message, err := receive(r)
		if errors.Is(err, io.EOF) && m.total != nil {
			return sendPart(w, m.total)
		}
		if err == nil {
			err = m.add(message)
		}
		if err != nil {
			return err
		}
	}
}

// score answers each batch before it reads the next, with one column of
// float64 scores after another.
func (worker Worker) score(ctx context.Context, encoding Encoding, stream *batches, w io.Writer) error {
	encode, err := worker.Open(encoding)
	if err != nil {
		return err
	}
	var message []byte
	for first := 0; ; {
		block, err := stream.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		scores, err := encode(ctx, block.Values)
		if cell, ok := errors.AsType[*matrix.CellError](err); ok {
			cell.Row += first
		}
		if err != nil {
			return dataset.Locate(stream, err)
		}
		first, message = first+block.Len(), message[:0]
		for _, score := range dataset.Widen(1, scores).Transpose().Data {
			message = binary.LittleEndian.AppendUint64(message, math.Float64bits(score))
		}
		if err := send(w, message); err != nil {
			return err
		}
	}
}

// present is the [rows.Change] that marks the nonzero values with 1.
func present(b matrix.Block, _ int) (matrix.Block, error) {
	switch m := b.Values.(type) {
	case *matrix.Dense[float32]:
		b.Values = matrix.NewDense(m.Rows, m.Cols, marks(m.Data))
	case *matrix.Dense[float64]:
		b.Values = matrix.NewDense(m.Rows, m.Cols, marks(m.Data))
	case *matrix.CSR[float64]: // Spark's sparse vectors have no other type
		b.Values = &matrix.CSR[float64]{Rows: m.Rows, Cols: m.Cols, Offsets: m.Offsets, Indices: m.Indices, Values: marks(m.Values)}
	}
	return b, nil
}

func marks[T matrix.Float](values []T) []T {
	marked := make([]T, len(values))
	for t, v := range values {
		if v > 0 || v < 0 {
			marked[t] = 1
		}
	}
	return marked
}
