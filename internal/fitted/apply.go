package fitted

import (
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// Encode calls work with the rows of x as a contract has them. A table is bound
// to it, and a bare matrix, which says nothing of itself, is taken as it is.
func Encode[R any](c matrix.Contract, x matrix.Matrix, work func(matrix.Matrix) (R, error)) (result R, err error) {
	if !bare(x) {
		return bound(Bind, c, matrix.TableOf(x), work)
	}
	if err := CheckBare(c, x); err != nil {
		return result, err
	}
	return work(x)
}

// Decode is Encode for scores. It asks for the contract only if they are a table.
func Decode[R any](contract func() matrix.Contract, scores matrix.Matrix, work func(matrix.Matrix) (R, error)) (result R, err error) {
	if !bare(scores) {
		return bound(BindScores, contract(), matrix.TableOf(scores), work)
	}
	if _, err := dataset.Values(scores); err != nil {
		return result, err
	}
	return work(scores)
}

// CheckBare checks a matrix that has no names against a contract.
func CheckBare(c matrix.Contract, x matrix.Matrix) error {
	if _, err := dataset.Values(x); err != nil {
		return err
	}
	if _, cols := x.Dims(); cols != c.Cols {
		return matrix.ShapeErrorf("the data has %d columns, but the model was fitted to %d", cols, c.Cols)
	}
	return nil
}

func bare(x matrix.Matrix) bool {
	switch x.(type) {
	case matrix.Table, *matrix.Table:
		return false
	}
	return true
}

func bound[R any](bind func(matrix.Contract, matrix.Schema) (*Binding, error), c matrix.Contract, t matrix.Table, work func(matrix.Matrix) (R, error)) (result R, err error) {
	d, err := dataset.OpenWords(context.Background(), t.Stream(), c.Categories != nil)
	if err != nil {
		return result, err
	}
	b, err := bind(c, d.Schema())
	if err != nil {
		return result, err
	}
	x, err := b.Rows(t.Block)
	if err == nil {
		result, err = work(x)
	}
	return result, dataset.Locate(t, b.Blame(err, 0))
}

// TooLarge lays an overflow in row i on its largest value, so that a stream can
// say where that is.
func TooLarge(x matrix.Matrix, i int) error {
	row := make([]float64, dataset.SchemaOf(x).Cols)
	x.CopyRow(row, i)
	j := dataset.Largest(row)
	return &matrix.CellError{Row: i, Column: j, Value: row[j], Problem: "is too large for the model"}
}
