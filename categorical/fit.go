// Package categorical finds the principal dimensions of counts and categories:
// correspondence analysis (CA) of a table of counts, multiple correspondence
// analysis (MCA) of answers, and factor analysis of mixed data (FAMD).
//
// All three are one weighted PCA of sparse rows z, each column centred and divided
// by a scale:
//
//	      z                          scale of a column             weight of a row
//	CA    counts over their total    √(its share of all counts)    its total
//	MCA   1 for each answer given    √(Q p)                        1
//	FAMD  that, or an amount         √p, or standard deviation     1
//
// Here p is the share of the rows that have a category, and Q the number of
// questions. Variances divide by the total weight. The results are FactoMineR's,
// up to the sign of each dimension.
//
// Columns of words reach a fit as the labels of its rows. Open a file with
// format.Options.Categorical for MCA and FAMD.
package categorical

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/analysis/supplement"
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Method is one of the three analyses.
type Method string

// The methods. Each is also the kind of its model file.
const (
	CA   Method = "ca"   // the numbers are counts
	MCA  Method = "mca"  // words, and numbers with few whole values, are categories
	FAMD Method = "famd" // words are categories, and numbers are amounts
)

// MissingCategory makes no answer a category of its own, and gives a missing amount
// the column's mean, as FactoMineR does, in new rows too. MCA and FAMD take it beside
// [matrix.MissingDrop] and [matrix.MissingError], and CA takes [matrix.MissingZero].
const MissingCategory matrix.Missing = "category"

// Case says whether answers that differ only in capitals, or by a final full stop, are the same.
type Case string

// By default they are, unless that leaves a column with one category, which is an
// [*matrix.AmbiguityError].
const (
	CaseIgnore Case = "ignore"
	CaseKeep   Case = "keep"
)

// Options configure a fit.
type Options struct {
	K int // the dimensions to keep; by default all, up to 50

	// Missing, by default, leaves out the incomplete rows of an MCA or a FAMD if they
	// are at most a fifth of all. Otherwise a gap is an [*matrix.AmbiguityError].
	Missing matrix.Missing

	// Categories are columns that hold categories, whatever they look like. They are
	// given as in format.Options.Categories, which does the same for a file.
	Categories []string
	Real       []string // words such as NA that are answers, and do not stand for no value
	Case       Case
	// Rare leaves out the categories that have under this share of the rows. Such a
	// row is placed by its other answers, as in Le Roux and Rouanet's specific MCA.
	Rare float64

	// Supplementary columns are left out of the fit, and then described by it: see [Model.Supplementary].
	// These three are as in pca.AnalysisOptions.
	Supplementary, SupplementaryCategories []string
	Decimal                                string

	KeepTotals bool // in a CA, rows and columns that seem to be margins are data
	// Matrix, if it is "counts", says that a CA's file holds those, or amounts in one
	// unit, though it looks like distances, measurements or answers.
	Matrix string

	Tol    float64 // the relative error allowed in the root of an eigenvalue; by default 1e-6
	Solver matrix.Solver
	Sign   matrix.Sign
	Seed   uint64

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

func (o Options) problem() solve.Problem {
	return solve.Problem{
		Center: true, Statistical: true, K: o.K, Tol: o.Tol, Solver: o.Solver, Sign: o.Sign,
		Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
	}
}

func (o Options) check(method Method) error {
	own := MissingCategory
	switch {
	case method != CA && method != MCA && method != FAMD:
		return matrix.OptionErrorf("Method", "it is ca, mca or famd, not %q", method)
	case !(o.Rare >= 0 && o.Rare < 0.5):
		return matrix.OptionErrorf("Rare", "%g is out of range; give a share below 0.5, such as 0.02", o.Rare)
	case method == CA && (o.Rare > 0 || o.Categories != nil):
		return matrix.OptionErrorf(map[bool]string{true: "Rare", false: "Categories"}[o.Rare > 0], "it is for answers, and a correspondence analysis takes counts")
	case method != CA && o.Matrix != "":
		return matrix.OptionErrorf("Matrix", "it is for a correspondence analysis")
	case method == CA:
		own = matrix.MissingZero
	}
	return cmp.Or(o.problem().Check(), convention.CheckChoice("Matrix", o.Matrix, "counts"), convention.CheckChoice("Case", o.Case, CaseIgnore, CaseKeep),
		convention.CheckChoice("Missing", o.Missing, matrix.MissingDrop, own, matrix.MissingError))
}

// Need returns about how many bytes a fit to such rows needs. It errs on the high
// side, but for the number of categories, which is a guess.
func (o Options) Need(schema matrix.Schema, _ int) float64 {
	const categories = 10
	schema.Cols, schema.Sparse = schema.Cols+categories*len(schema.LabelNames), true
	return solve.Memory(o.problem(), schema)
}

// Fit analyses a matrix, or a [matrix.Table] whose labels may hold categories.
func Fit(ctx context.Context, method Method, x matrix.Matrix, opts Options) (*Model, error) {
	if _, err := dataset.Values(x); err != nil {
		return nil, err
	}
	return FitStream(ctx, method, matrix.TableOf(x).Stream(), opts)
}

// FitStream is [Fit] for a stream, in memory that does not grow with its rows. A
// row's weight says how often it occurs.
func FitStream(ctx context.Context, method Method, stream matrix.Stream, opts Options) (*Model, error) {
	if err := opts.check(method); err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	data, err := dataset.OpenWords(ctx, stream, method != CA)
	if err != nil {
		return nil, err
	}
	f := &fit{Options: opts, data: data, margin: -1, coder: coder{method: method, missing: opts.Missing}, decided: map[matrix.Remark][]string{}}
	if f.certain, err = certainOf(data.Schema(), opts.Categories); err != nil {
		return nil, err
	}
	if err := f.setAside(ctx); err != nil {
		return nil, err
	}
	f.data.Repeat(ctx)
	run.Foresee(ctx, opts.Need(f.data.Schema(), 0))
	if method == CA {
		err = f.weighCounts(ctx)
	} else {
		err = f.weighAnswers(ctx)
	}
	if err != nil {
		return nil, dataset.Locate(f.data, err)
	}
	return f.solve(ctx)
}

// fit is what has been learnt of the rows so far.
type fit struct {
	Options
	run.Log
	coder
	data        *dataset.Set
	aside       *supplement.Table // nil if no column is supplementary
	mean, scale []float64         // of each column of z
	rows, rank  int               // the rows that take part, and the most dimensions that the columns allow
	margin      int               // the row of totals, or -1
	weighted    bool

	certain []string                   // the columns that were said to hold categories
	decided map[matrix.Remark][]string // the columns of each verdict
}

// standardized returns the rows z/scale with their weights. Amounts are centred
// here, where that costs no digits; the solver centres the rest without filling them in.
func (f *fit) standardized(ctx context.Context) (*dataset.Set, error) {
	binding, err := fitted.Bind(f.contract, f.data.Schema())
	if err != nil {
		return nil, err
	}
	return f.data.Keep(ctx, f.Threads, dataset.Derivation{Coded: len(f.mean), Change: func(_ int, b matrix.Block, first int) (matrix.Block, []int, error) {
		x, err := binding.Rows(b)
		if err != nil {
			return b, nil, err
		}
		rows, err := f.code(x, f.mean, matrix.MissingDrop)
		if err != nil {
			return b, nil, binding.Blame(err, first)
		}
		for t, j := range rows.z.Indices {
			if f.isAmount(int(j)) {
				rows.z.Values[t] -= f.mean[j]
			}
			rows.z.Values[t] /= f.scale[j]
		}
		var dropped []int
		for i := range rows.weights {
			if rows.weights[i] *= dataset.Weight(b, i); rows.weights[i] == 0 || first+i == f.margin {
				rows.weights[i], dropped = 0, append(dropped, i)
			}
		}
		out := matrix.Block{Values: rows.z, Weights: rows.weights}
		if dropped != nil {
			out = dataset.Select(out, func(i int) bool { return rows.weights[i] > 0 })
		}
		return out, dropped, nil
	}})
}

func (f *fit) solve(ctx context.Context) (*Model, error) {
	most, problem := min(f.rank, f.rows-1), f.problem()
	if f.K > most {
		return nil, matrix.OptionErrorf("K", "%d is out of range; this table has at most %s", f.K, run.Counted(most, "dimension"))
	}
	if problem.K = cmp.Or(f.K, min(most, solve.DefaultK)); f.K == 0 && most > problem.K {
		f.Add(matrix.Decision.Remark("k-capped", "kept %d of up to %d dimensions, which is the default", problem.K, most).See("K"))
	}
	problem.Covariance = f.method == FAMD && slices.Contains(f.amounts, false)
	run.Foresee(ctx, solve.Memory(problem, matrix.Schema{Rows: f.rows, Cols: len(f.mean), Sparse: true}))
	rows, err := f.standardized(ctx)
	if err != nil {
		return nil, err
	}
	s, err := solve.Solve(ctx, rows, problem)
	if err != nil {
		return nil, err
	}
	// The rows z/scale have lengths near 1 or more, so less than this is their rounding.
	if s.Norm <= 16*convention.Eps*math.Sqrt(s.Count) {
		return nil, matrix.ShapeErrorf("all the rows have the same proportions, so there is nothing to analyse")
	}
	k := cmp.Or(f.K, max(1, min(s.Rank, problem.K)))
	f.Add(slices.DeleteFunc(s.Remarks, func(r matrix.Remark) bool { return r.Code == "constant-columns" || r.Code == "k-above-rank" })...)
	if k > s.Rank {
		f.Add(matrix.Warning.Remark("k-above-rank", "the table has %s, so those after that, up to %d, describe only rounding", run.Counted(s.Rank, "dimension"), k).See("K"))
	}
	m := newModel(f.coder, f.mean, f.scale, s.Right.Slice(0, k, 0, len(f.mean)))
	for i, value := range s.Values[:k] {
		m.values, m.errors = append(m.values, value*value/s.Count), append(m.errors, (2*value+s.Errors[i])*s.Errors[i]/s.Count)
	}
	m.distances = f.distances(m, s)
	f.adviseOnRare(m)
	m.facts = facts{Rows: s.Rows, Count: s.Count, Inertia: s.Norm * s.Norm / s.Count, Solver: s.Solver, Tol: s.Tol}
	m.facts.Add(f.Remarks()...)
	m.facts.Reading = f.data.Remarks()
	if f.aside != nil {
		if err := f.relate(ctx, m); err != nil {
			return nil, err
		}
	}
	run.Leave(ctx, convention.ModelMemory(k, len(f.mean)))
	return m, nil
}

// distances returns each column's squared distance from the origin, in all the dimensions.
func (f *fit) distances(m *Model, s *solve.Spectrum) []float64 {
	distances := make([]float64, len(f.mean))
	for j := range distances {
		length := s.Norms[j] / math.Sqrt(s.Count)
		if f.method == FAMD && !f.isAmount(j) { // the centroid of its rows
			length = blas.Norm(s.Gram.Row(j)) / s.Count
		}
		length *= m.stretch(j)
		distances[j] = length * length
	}
	return distances
}
