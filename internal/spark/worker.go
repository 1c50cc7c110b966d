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
	"slices"
	"sync"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

// task is what every worker of one job is told. Spark and the driver carry it,
// and the parts that answer it, without looking inside.
type task struct {
	Version string
	Layout  layout // of a DataFrame
	Files   bool   // or else the rows are a DataFrame's
	Place   place

	Changes []dataset.Change
	Pass    dataset.Pass

	Encoding Encoding
	Output   string // the folder for the scores of files
}

// part is what a worker answers.
type part struct {
	Part     dataset.Part // nil if there were no rows, or no sums were asked for
	Findings []format.Findings
	Unscored int
}

// Encoding is a saved model and how to apply it.
type Encoding struct {
	Model   []byte
	K       int
	Missing matrix.Missing
}

// Load returns the model as it is to be applied.
func (e Encoding) Load() (model.Model, error) {
	m, err := model.Load(bytes.NewReader(e.Model))
	if err != nil {
		return nil, err
	}
	return model.Truncate(m, e.K)
}

// register tells gob of the types that stand behind the interfaces of a task and a part.
var register = sync.OnceFunc(func() {
	gob.Register(steps.Guarded{})
	registerAll(steps.Portable)
	registerAll(slices.Concat(solve.Passes, steps.Passes))
	registerAll(slices.Concat(solve.Parts, steps.Parts))
})

func registerAll[T any](values []T) {
	for _, value := range values {
		gob.Register(value)
	}
}

func marshal[T task | part](value *T) ([]byte, error) {
	register()
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	if err == nil && buffer.Len() > longestMessage {
		err = &matrix.OptionError{Option: "K", Problem: "a block of these vectors is over the 2 GiB that Spark holds in one value; use fewer columns or components"}
	}
	return buffer.Bytes(), err
}

func unmarshal[T task | part](message []byte) (*T, error) {
	register()
	value := new(T)
	return value, gob.NewDecoder(bytes.NewReader(message)).Decode(value)
}

// Worker is this program's part in a Spark task. It keeps no state, so Spark
// may run a task again whenever it likes.
type Worker struct {
	Version   string // of this build, which must be the driver's
	Partition int
	Threads   int
}

// Work does one step, reading r and answering on w:
//
//	reduce  a task and an Arrow stream give a part
//	merge   any number of parts give one
//	score   a task, and then each batch of an Arrow stream gives its scores
//
// A task for files is followed by a share in place of the Arrow stream, and has
// one more step, the survey. Each then gives a part.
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
		return fmt.Errorf("the executors' build of Eckart is %s, which is not the driver's; give Options.WorkerBinary the same version", worker.Version)
	}
	if t.Files {
		return worker.workOnFiles(ctx, step, t, r, w)
	}
	stream, err := readBatches(r, t.Layout, worker.Partition)
	if err != nil {
		return err
	}
	if step == "score" {
		return worker.score(ctx, t.Encoding, stream, w)
	}
	result, err := worker.reduce(ctx, t, stream)
	if err != nil {
		return err
	}
	return sendPart(w, part{Part: result})
}

func (worker Worker) reduce(ctx context.Context, t *task, stream matrix.Dataset) (dataset.Part, error) {
	rows, err := dataset.Open(ctx, stream)
	if err != nil {
		return nil, err
	}
	for _, change := range t.Changes {
		rows = rows.Map(change)
	}
	return t.Pass.Run(ctx, rows, worker.Threads)
}

func sendPart(w io.Writer, result part) error {
	message, err := marshal(&result)
	if err != nil {
		return err
	}
	return send(w, message)
}

// merger adds up parts in the order in which they come.
type merger struct {
	threads int
	total   part
}

func (m *merger) add(message []byte) error {
	next, err := unmarshal[part](message)
	switch total := &m.total; {
	case err != nil || next.Part == nil:
	case total.Part == nil:
		total.Part = next.Part
	default:
		total.Part, err = total.Part.Merge(m.threads, next.Part)
	}
	m.total.Findings = append(m.total.Findings, next.Findings...)
	m.total.Unscored += next.Unscored
	return err
}

func (worker Worker) merge(r io.Reader, w io.Writer) error {
	m := merger{threads: worker.Threads}
	for {
		message, err := receive(r)
		if errors.Is(err, io.EOF) {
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
	m, err := encoding.Load()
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
		table := matrix.Table{Block: block, Names: stream.Schema().Names}
		scores, err := m.Transform(ctx, table, matrix.TransformOptions{Missing: encoding.Missing, Threads: 1})
		if cell, ok := errors.AsType[*matrix.CellError](err); ok {
			cell.Place = stream.Locate(first+cell.Row, cell.Column)
		}
		if err != nil {
			return err
		}
		first, message = first+block.Len(), message[:0]
		for _, score := range scores.Transpose().Data {
			message = binary.LittleEndian.AppendUint64(message, math.Float64bits(score))
		}
		if err := send(w, message); err != nil {
			return err
		}
	}
}
