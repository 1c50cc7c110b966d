package run

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func TestThenAddsTheWorkOnTheRowsThatWereRefused(t *testing.T) {
	refusal := &matrix.MemoryError{Need: 8000, Limit: 10}
	work := func(schema matrix.Schema, stored int) float64 { return float64(1e6*schema.Rows + stored) }
	for name, c := range map[string]struct {
		err    error
		schema matrix.Schema
		want   int64
	}{
		"a known shape":   {refusal, matrix.Schema{Rows: 3, Cols: 5}, 3_008_015},
		"unknown rows":    {refusal, matrix.Schema{Cols: 100}, 11_009_000},
		"an unopened one": {fmt.Errorf("a.mtx: %w", Sparse(refusal, 2, 9, 7)), matrix.Schema{}, 2_008_007},
		"nothing known":   {refusal, matrix.Schema{}, 8000 + UnknownWork},
	} {
		if got, ok := errors.AsType[*matrix.MemoryError](Then(c.err, c.schema, work)); !ok || got.Need != c.want {
			t.Errorf("%s: got %+v, want %d", name, got, c.want)
		}
	}
	if err := Then(Sparse(io.EOF, 1, 1, 1), matrix.Schema{Cols: 1}, work); !errors.Is(err, io.EOF) {
		t.Errorf("another error became %v", err)
	}
}
