package run

import (
	"errors"
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// sized is an error about rows of a known size.
type sized struct {
	error
	schema matrix.Schema
	stored int
}

func (e sized) Unwrap() error { return e.error }

// Sized notes in a refusal to read rows how large they are, for [Then]. Any other
// error it returns as it is.
func Sized(err error, schema matrix.Schema, stored int) error {
	if !Refused(err) {
		return err
	}
	return sized{err, schema, stored}
}

// Sparse is [Sized] for a sparse matrix.
func Sparse(err error, rows, cols, stored int) error {
	return Sized(err, matrix.Schema{Rows: rows, Cols: cols, Sparse: true}, stored)
}

// UnknownWork is allowed for rows of an unknown shape. It covers a fit to a
// thousand columns, with a report and other outputs.
const UnknownWork = 100e6

// Then adds to a refusal to hold rows what the work on them needs, given how many
// entries they store. The schema is empty if the rows could not be opened. Any
// other error it returns as it is.
func Then(err error, schema matrix.Schema, work func(schema matrix.Schema, stored int) float64) error {
	refusal, ok := errors.AsType[*matrix.MemoryError](err)
	if !ok {
		return err
	}
	stored := schema.Rows * schema.Cols
	switch known, ok := errors.AsType[sized](err); {
	case ok:
		schema, stored = known.schema, known.stored
	case schema.Cols == 0:
		work = func(matrix.Schema, int) float64 { return UnknownWork }
	case stored == 0 || schema.Sparse: // the refusal bounds what is not known
		if stored = int(refusal.Need / 8); schema.Rows == 0 {
			schema.Rows = stored/schema.Cols + 1
		}
	}
	need := min(float64(refusal.Need)+work(schema, stored), math.MaxInt64/2)
	return &matrix.MemoryError{Task: refusal.Task + " and working on it", Need: int64(need), Limit: refusal.Limit}
}
