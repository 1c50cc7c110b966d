package solve

import (
	"cmp"
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// Passes has one of each type of pass that a solver sends to remote rows, and
// Parts of each type that comes back, for whoever must encode them.
var (
	Passes = []dataset.Pass{summaryPass{}, spreadPass{}, productPass{}}
	Parts  = []dataset.Part{&Summary{}, &spread{}, &product{}}
)

// remoteOperator measures the columns of remote rows, in a pass.
func (j job) remoteOperator(ctx context.Context, d *dataset.Set) (Operator, Dropped, error) {
	j.Progress.Report("measuring", 0, 0)
	// Each chunk costs a few sweeps of the whole block of vectors, so it is as large as is safe.
	chunks := chunking{j.Missing, min(max(1<<24/d.Remote().RowEntries(), 1), 1<<18)}
	s, err := dataset.Reduce[*spread](ctx, d, spreadPass{chunks}, j.Threads, true)
	if err == nil {
		err = cmp.Or(s.Dropped.check(j.Missing, s.Rows), j.checkSize(s.Rows, j.schema.Cols, s.Count))
	}
	if err != nil {
		return Operator{}, Dropped{}, err
	}
	pass := productPass{Chunks: chunks}
	if j.Center {
		pass.Origin, pass.Offset = s.Origin, s.Offset
	}
	c := j.describe(s.Rows, s.Count, (&Factor{Origin: s.Origin, Offset: s.Offset}).Mean(), s.Length)
	return Operator{Operator: remoteOperator{d, j.Threads, pass, c}, Columns: c, Schema: j.schema, FewPasses: true}, s.Dropped, nil
}

// remoteOperator is the [matrix.GramOperator] of remote rows. The shards weight
// and centre; the scaling is done here.
type remoteOperator struct {
	rows    *dataset.Set
	threads int
	pass    productPass
	columns Columns
}

func (o remoteOperator) Dims() (rows, cols int) { return o.columns.Rows, len(o.columns.Mean) }

func (o remoteOperator) MulGram(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	o.pass.X = x.Clone()
	o.unscale(o.pass.X, x)
	part, err := dataset.Reduce[*product](ctx, o.rows, o.pass, o.threads, true)
	if err != nil {
		return err
	}
	if part.Rows != o.columns.Rows {
		return matrix.ShapeErrorf(
			"the data changed between passes, from %d rows to %d; write it out first", o.columns.Rows, part.Rows)
	}
	o.unscale(dst, part.Y)
	return nil
}

func (o remoteOperator) unscale(dst, x *matrix.Dense[float64]) {
	for i, scale := range o.columns.Scale {
		to := dst.Row(i)
		for g, v := range x.Row(i) {
			to[g] = v / scale
		}
	}
}

// errShortSide answers the solver when it turns to vectors with an entry for
// each row, which it does only if those with one for each column do not fit.
var errShortSide = &matrix.OptionError{Option: "Memory", Problem: "the Krylov basis for so many columns does not fit; allow more, or ask for fewer components"}

func (remoteOperator) Mul(_ context.Context, _, _ *matrix.Dense[float64]) error  { return errShortSide }
func (remoteOperator) MulT(_ context.Context, _, _ *matrix.Dense[float64]) error { return errShortSide }
