package autoencoder

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// TransformOptions configure the encoding and decoding of many rows.
type TransformOptions = matrix.TransformOptions

// Transform returns the codes of the rows of x, one row of K each. The columns
// of a [matrix.Table] are matched by name.
func (m *Model) Transform(ctx context.Context, x matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	if err := fitted.CheckUnfilled(opts.Missing); err != nil {
		return nil, err
	}
	return fitted.Encode(m.facts.Contract, x, func(x matrix.Matrix) (*matrix.Dense[float64], error) {
		return m.carry(ctx, x, 0, m.net.code(), opts)
	})
}

// Inverse decodes codes into the original units. A code with a NaN gives a row of NaN.
func (m *Model) Inverse(ctx context.Context, codes matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error) {
	opts.Missing = matrix.MissingDrop
	return fitted.Decode(m.Contract, codes, func(codes matrix.Matrix) (*matrix.Dense[float64], error) {
		return m.carry(ctx, codes, m.net.code(), len(m.net.layers), opts)
	})
}

// carry takes the rows of x from one level of the network to another. A row's
// result does not depend on the rows that come with it.
func (m *Model) carry(ctx context.Context, x matrix.Matrix, from, to int, opts TransformOptions) (*matrix.Dense[float64], error) {
	n, cols := x.Dims()
	if want := m.net.widths[from]; cols != want {
		return nil, matrix.ShapeErrorf("the codes have %d numeric columns, but the decoder needs exactly %d", cols, want)
	}
	packed, err := m.packed()
	if err != nil {
		return nil, err
	}
	// Enough rows to pay for reading the weights, if the memory allows.
	step := max(24, min(256, dataset.SegmentRows(slices.Max(m.net.widths))))
	step = max(1, min(step, int(float64(run.Buffers(ctx))/carryMemory(m.net.widths, 1))))
	out, workers := matrix.NewDense[float64](n, m.net.widths[to], nil), run.Workers(ctx, opts.Threads, carryMemory(m.net.widths, step))
	err = par.Try(ctx, workers, par.Pieces(n, step), func(_, task int) error {
		p, ok := m.passes.Get().(*pass[float64])
		if !ok || p.levels[0].Rows < step {
			p = newPass(m.net, step, 1)
		}
		defer m.passes.Put(p)
		first := task * step
		if p.rows = min(step, n-first); from == 0 {
			p.load(p.rows, func(i int) (matrix.Matrix, int) { return x, first + i }, m.standard)
		} else {
			for i := range p.rows {
				x.CopyRow(p.levels[from].Row(i)[:cols], first+i)
			}
		}
		for l := from; l < to; l++ {
			blas.GemmPacked(1, 1, p.withOnes(l), packed[l], 0, p.at(l+1))
			p.activate(l + 1)
		}
		for i := range p.rows {
			row := out.Row(first + i)
			copy(row, p.levels[to].Row(i))
			for j := 0; j < len(row) && from > 0; j++ {
				row[j] = row[j]*m.standard.scale[j] + m.standard.mean[j]
			}
			if err := checkRow(x, out, first+i, !opts.Missing.Fails()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// checkRow looks at the input as well as the result, because an activation can
// turn an infinity into a number.
func checkRow(x matrix.Matrix, out *matrix.Dense[float64], i int, passMissing bool) error {
	column, value := dataset.NonFinite(x, i)
	switch overflow, _ := dataset.NonFinite(out, i); {
	case column >= 0 && passMissing && math.IsNaN(value):
		for j := range out.Cols {
			out.Row(i)[j] = value
		}
	case column >= 0:
		return &matrix.CellError{Row: i, Column: column, Value: value}
	case overflow >= 0:
		return fitted.TooLarge(x, i)
	}
	return nil
}
