package bridge

import (
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// sparse is a sparse matrix, whose entries may be in any order and may repeat.
type sparse struct {
	Format string `json:"format"` // csr, csc or coo
	Outer  span   `json:"outer"`  // the offsets or, for coo, the rows
	Inner  span   `json:"inner"`  // the columns or, for csc, the rows
	Values span   `json:"values"`
}

func (j *job) openSparse(ctx context.Context) (matrix.Matrix, error) {
	switch d := j.Data; {
	case d.Rows > mostSide:
		return nil, matrix.ShapeErrorf("a sparse matrix has at most %d rows, not %d", mostSide, d.Rows)
	case d.Sparse.Values.Type == "f4":
		return sparseOf[float32](ctx, j)
	case d.Sparse.Values.Type == "f8":
		return sparseOf[float64](ctx, j)
	}
	return nil, badRequest("sparse values are f4 or f8")
}

// sparseOf shares the caller's indices and values where they are as a
// [matrix.CSR] needs them.
func sparseOf[T matrix.Float](ctx context.Context, j *job) (matrix.Matrix, error) {
	s, rows, cols := j.Data.Sparse, j.Data.Rows, j.Data.Cols
	values, err := numbers[T](j, s.Values)
	if err != nil {
		return nil, err
	}
	inner, err := integers[int32](ctx, j, s.Inner)
	if err != nil {
		return nil, err
	}
	afford := func(copies float64) error {
		return run.Take(ctx, "a copy of the sparse matrix by rows", copies*(float64(len(values)*(4+scratch.SizeOf[T]()))+8*float64(rows+cols)))
	}
	if s.Format == "coo" {
		outer, err := integers[int32](ctx, j, s.Outer)
		if err == nil {
			err = afford(1)
		}
		if err != nil {
			return nil, err
		}
		return matrix.FromTriplets(rows, cols, outer, inner, values)
	}
	offsets, err := integers[int](ctx, j, s.Outer)
	if err != nil {
		return nil, err
	}
	switch s.Format {
	case "csc":
		if err := afford(1); err != nil {
			return nil, err
		}
		return matrix.FromCSC(rows, cols, offsets, inner, values)
	case "csr":
		shared := &matrix.CSR[T]{Rows: rows, Cols: cols, Offsets: offsets, Indices: inner, Values: values}
		if dataset.Validate(ctx, j.Threads, shared) == nil {
			return shared, nil
		}
		if err := afford(2); err != nil {
			return nil, err
		}
		turned, err := matrix.FromCSC(cols, rows, offsets, inner, values) // which sorts, or names the fault
		if err != nil {
			return nil, err
		}
		return turned.Transpose(), nil
	}
	return nil, badRequest("there is no sparse format %q", s.Format)
}

// integers returns a buffer of indices as Ts, which is a copy if they are not.
func integers[T int | int32](ctx context.Context, j *job, s span) ([]T, error) {
	switch s.Type {
	case typeName[T]():
		return numbers[T](j, s)
	case "i4":
		return resized[T, int32](ctx, j, s)
	case "i8":
		return resized[T, int64](ctx, j, s)
	}
	return nil, badRequest("sparse indices are i4 or i8")
}

func resized[T int | int32, S int32 | int64](ctx context.Context, j *job, s span) ([]T, error) {
	src, err := numbers[S](j, s)
	if err == nil {
		err = run.Take(ctx, "a copy of the sparse indices", float64(len(src)*scratch.SizeOf[T]()))
	}
	if err != nil {
		return nil, err
	}
	dst := scratch.Make[T](len(src))
	for i, index := range src {
		if dst[i] = T(index); S(dst[i]) != index {
			return nil, matrix.ShapeErrorf("the sparse index %d is outside the matrix", index)
		}
	}
	return dst, nil
}
