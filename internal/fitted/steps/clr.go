package steps

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/matrix"
)

// clr is Aitchison's centred log-ratio: ln(x + c) less its mean over the row.
type clr struct{ pseudocount float64 }

func (clr) Name() string                          { return "clr" }
func (s clr) Set(p *matrix.Preprocess)            { p.CLR, p.Pseudocount = true, s.pseudocount }
func (clr) from(p matrix.Preprocess) (Step, bool) { return clr{p.Pseudocount}, p.CLR }
func (s clr) store() []container.Array {
	return []container.Array{number("pseudocount", s.pseudocount)}
}

func (clr) load(f *container.File, _ matrix.Contract) Step {
	return clr{loadNumber[float64](f, "pseudocount")}
}

func (clr) Undo(row []float64) bool {
	for j, v := range row {
		row[j] = math.Exp(v)
	}
	return false
}

func (s clr) join(p *Program) {
	left, ofZero := p.left, math.Log(s.pseudocount)
	p.counts, p.dense, p.points = true, true, append(p.points, func(x, mean float64) float64 { return math.Log(x+s.pseudocount) - mean })
	p.sizer = func(r *row) (float64, *matrix.CellError) {
		sum, n := 0.0, 0
		for j, x := range r.values {
			switch {
			case left != nil && left[j] != 0 || math.IsNaN(x):
				continue
			case x > 0:
				sum += math.Log(x + s.pseudocount)
			case s.pseudocount == 0:
				return 0, &matrix.CellError{Column: j, Problem: "has no logarithm, and the rows of the fit had no zero; fit again with Options.Pseudocount"}
			default:
				sum += ofZero
			}
			n++
		}
		return sum / float64(max(n, 1)), nil
	}
}

// learnPseudocount adds nothing to rows that have no zero, and 1 to counts. No
// number suits other rows whatever their unit.
func (f *fit) learnPseudocount(ctx context.Context, before List) (Step, error) {
	zeros, whole, least := false, true, math.Inf(1)
	err := f.eachRow(ctx, before, func(w *Work) {
		for j, x := range w.values {
			if w.left != nil && w.left[j] != 0 {
				continue
			}
			if zeros, whole = zeros || x == 0, whole && x == math.Trunc(x); x > 0 {
				least = min(least, x)
			}
		}
	})
	switch {
	case err != nil || !zeros:
		return clr{}, err
	case !whole:
		return nil, matrix.OptionErrorf("CLR", "zeros have no logarithm, and these values are not counts, to which it would add 1; "+
			"say what to add with Options.Pseudocount, such as %.2g, which is half the least value", least/2)
	}
	f.Add(matrix.Decision.Remark("pseudocount", "added 1 to every count, because zeros have no logarithm").See("Pseudocount"))
	return clr{1}, nil
}
