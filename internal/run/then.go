package run

import (
	"errors"
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// Then adds to a refusal to hold rows of a schema what the work on them needs,
// given how many entries they store. Any other error it returns as it is.
func Then(err error, schema matrix.Schema, work func(schema matrix.Schema, stored int) float64) error {
	refusal, ok := errors.AsType[*matrix.MemoryError](err)
	if !ok || schema.Cols == 0 {
		return err
	}
	stored := schema.Rows * schema.Cols
	if stored == 0 || schema.Sparse { // the refusal bounds what is not known
		stored = int(refusal.Need / 8)
	}
	if schema.Rows == 0 {
		const shortRow = 16 // entries
		if schema.Rows = stored/schema.Cols + 1; schema.Sparse {
			schema.Rows = max(schema.Rows, stored/shortRow)
		}
	}
	need := min(float64(refusal.Need)+work(schema, stored), math.MaxInt64/2)
	return &matrix.MemoryError{Task: refusal.Task + " and working on it", Need: int64(need), Limit: refusal.Limit}
}
