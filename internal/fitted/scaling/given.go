package scaling

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/pairwise"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Agreement is how closely, beside the largest distance, two must agree to be one number.
const Agreement = 1e-6

// Distances is a checked, symmetric matrix of distances, which need not be in memory.
type Distances struct {
	Rows   matrix.Index
	Schema matrix.Schema
	Column []int // of the object in each row
}

func entryOf(distance, shift float64) float64 { return -distance*distance/2 - shift }

// given is the [pairwise.Matrix] of distances.
type given struct {
	Distances
	shift float64
}

func (g given) Len() int { return len(g.Column) }

func (g given) PanelBytes(objects int) float64 { return 8 * float64(g.Len()) * float64(objects+2) }

func (g given) Trace() (trace, noise float64) {
	trace = -g.shift * float64(g.Len())
	return trace, 4 * convention.Eps * trace
}

// Panel reads the objects' rows, which by symmetry are their columns.
func (g given) Panel(objects []int, room *[]float64) (pairwise.Panel, error) {
	var scratch []byte
	*room = kernel.Grow(*room, len(objects)*g.Len())
	entries, row := matrix.NewDense(len(objects), g.Len(), *room), make([]float64, g.Len())
	for at, i := range objects {
		b, err := g.Rows.ReadRows(i, i+1, &scratch)
		if err != nil {
			return nil, err
		}
		b.Values.CopyRow(row, 0)
		own := entries.Row(at)
		for other, j := range g.Column {
			own[other] = entryOf(row[j], g.shift)
		}
		// The solver takes any asymmetry, however slight, for its own rounding.
		for before, other := range objects[:at] {
			entries.Row(before)[i] = own[other]
		}
		own[i] = -g.shift
	}
	return func(dst *block, from int) {
		sweep.Transpose(1, dst, entries.Slice(0, len(objects), from, from+dst.Rows))
	}, nil
}

// FitDistances finds the principal coordinates of the objects.
func FitDistances(ctx context.Context, kind Kind, d Distances, remarks fitted.Remarks, o Options) (*Model, error) {
	m := &Model{kind: kind, Facts: Facts{Contract: fitted.ContractOf(d.Schema, nil), Function: pairwise.Function{Name: Given}, Remarks: remarks}}
	run.Foresee(ctx, o.Need(d.Schema, true))
	if _, err := m.describe(ctx, d.Rows); err != nil {
		return nil, err
	}
	n := float64(len(d.Column))
	for j, mean := range m.mean {
		m.Shift -= (mean*mean + m.lengths[j]*m.lengths[j]/n) / (2 * n)
	}
	// A matrix of independent roundings of size s has a norm of about 2 s √n.
	o.Floor = -4 * m.Shift * d.Schema.Element.Epsilon() * math.Sqrt(n)
	reference, err := m.solve(ctx, given{d, m.Shift}, d.Schema.Element, o)
	if err != nil {
		return nil, err
	}
	for _, object := range reference {
		m.picked = append(m.picked, int32(d.Column[object]))
	}
	return m.finish(ctx, d.Rows, false, o.Threads)
}
