package solve

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// element returns the type that the products go by. Those of sparse rows are never narrow.
func (j job) element() matrix.Element {
	if j.schema.Sparse {
		return matrix.Float64
	}
	return j.schema.Element
}

// native returns the precision of the input's own type. It is that of the
// products where no sample can say more.
func (j job) native() moments.Precision {
	if j.element() == matrix.Float64 {
		return moments.Double
	}
	return min(moments.Single, moments.Narrowest(j.element(), j.schema.Cols, true))
}

// tightest is the least tolerance that float32 products could meet.
const tightest = 1e-8

// wantsRank reports whether the numerical rank decides how many values are kept.
// Narrow products cannot tell it.
func (j job) wantsRank() bool { return j.K == 0 && (j.Share == 0 || j.Share == 1) }

// samples reports whether a sample could allow narrower products.
func (j job) samples() bool {
	return !j.schema.Sparse && !j.wantsRank() && !j.Covariance && j.Tol >= tightest && moments.Narrowest(j.element(), j.schema.Cols, false) > moments.Double
}

// narrowing decides, before the covariance engine's pass, how narrow its products
// may be. It predicts their errors from a sample of the rows, if they have an
// index. A wrong prediction costs only time, since it is the result's own errors
// that are held to the tolerance.
func (j job) narrowing(ctx context.Context, index matrix.Index) moments.Narrowing {
	if j.wantsRank() || j.Tol < tightest {
		return moments.Narrowing{}
	}
	unsampled, cols := moments.Always(j.native()), j.schema.Cols
	if index == nil || !j.samples() {
		return unsampled
	}
	vectors := j.pilotVectors(index.Len())
	if vectors == 0 || run.Check(ctx, "a sample", 8*float64(cols)*float64(4*pilotRows(vectors))) != nil {
		return unsampled
	}
	p, err := j.fly(ctx, index, vectors)
	if err != nil || p == nil { // the pass will meet the same fault, and say where it is
		return unsampled
	}
	n := moments.Narrowing{Units: p.units}
	for precision := moments.Single; precision <= moments.Narrowest(j.element(), cols, false); precision++ {
		noise := moments.Predict(precision, j.element(), index.Len(), p.squares)
		e := newScatterError(p.spectrum, cols, p.squares, exactRounding, noise)
		slack := j.Tol / j.assess(p.spectrum, e, precision > j.native())
		if !(slack >= 1) {
			break
		}
		// A segment's share of the error grows with its mean square.
		n.Below[precision] = max(4, 2*slack) * p.meanSquare
	}
	return n
}

// pilotRows returns the rows in each half of the sample.
func pilotRows(vectors int) int { return max(256, 4*vectors) }

// pilotVectors returns how many directions the sample should be searched for, or
// 0 if that would take more than a small share of the time of an exact pass.
func (j job) pilotVectors(rows int) int {
	const (
		extra = 8
		share = 0.06
		fixed = 2e8 // operations that would take as long as a sample of any size
	)
	n := float64(j.schema.Cols)
	affordable := func(vectors int) bool {
		m, k := float64(pilotRows(vectors)), float64(vectors)
		return fixed+m*n*(8*k+400)+(8*n+24*m)*k*k <= share*float64(rows)*n*n
	}
	vectors := min(j.K+extra, j.schema.Cols)
	if j.K == 0 { // a share may need any number
		for vectors = j.schema.Cols; vectors > 2*extra && !affordable(2*vectors); {
			vectors = vectors * 7 / 8
		}
	}
	if !affordable(vectors) {
		return 0
	}
	return vectors
}

// pilot is what a sample says of all the rows, in the units of A.
type pilot struct {
	spectrum   *Spectrum // its values after the first few are all equal
	squares    []float64 // of the centred columns
	units      []float64 // of the columns, or nil for ones
	meanSquare float64   // of a centred row
}

// fly finds the leading directions of one half of a sample, by a step of subspace
// iteration, and the Ritz pairs of the other half in them. Scoring directions on
// rows that did not choose them makes the values err on the low, safe side. It
// returns nil if a share needs more vectors.
func (j job) fly(ctx context.Context, index matrix.Index, vectors int) (*pilot, error) {
	cols, rows, opts := j.schema.Cols, pilotRows(vectors), j.sweepOptions()
	var halves [2]matrix.Block
	var ops [2]*sweep.Operator
	err := par.Try(ctx, j.Threads, 2, func(_, h int) (err error) {
		if halves[h], err = sample(index, cols, rows, uint64(h)); err == nil {
			ops[h], err = sweep.New(ctx, halves[h], opts)
		}
		return err
	})
	centred := ops[1]
	if opts.Center = true; err == nil && !j.Center {
		centred, err = sweep.New(ctx, halves[1], opts)
	}
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(j.Seed, 0))
	scores := matrix.NewDense[float64](rows, vectors, nil)
	for i := range scores.Data {
		scores.Data[i] = random.NormFloat64() / ops[0].Norm
	}
	sketch, power := matrix.NewDense[float64](cols, vectors, nil), matrix.NewDense[float64](cols, vectors, nil)
	if err := ops[0].MulT(ctx, sketch, scores); err != nil {
		return nil, err
	}
	if err := ops[0].MulGram(ctx, power, sketch); err != nil {
		return nil, err
	}
	basis, _ := dense.QR(1, power)
	if err := ops[1].Mul(ctx, scores, basis); err != nil {
		return nil, err
	}
	values, _, turn, err := dense.SVD(ctx, scores, dense.SVDOptions{Right: true, Threads: 1})
	if err != nil {
		return nil, err
	}

	grow, second := math.Sqrt(float64(index.Len())/float64(rows)), ops[1]
	c := Columns{index.Len(), sweep.Statistics{Mean: make([]float64, cols), Scale: slices.Repeat([]float64{1}, cols), Norm: grow * second.Norm}}
	blas.Scale(grow, values)
	rest := c.Norm * math.Sqrt(max(1-PowerSums(values, c.Norm)[0], 0)/float64(max(cols-vectors, 1)))
	values = append(values, slices.Repeat([]float64{min(rest, values[vectors-1])}, cols-vectors)...)
	p := &pilot{spectrum: j.whole(matrix.SolverCovariance, c, values, 0)}
	if len(p.spectrum.Values) > vectors {
		return nil, nil
	}
	p.spectrum.Right = blas.Product(1, blas.N, blas.T, turn, basis)
	p.spectrum.Tail[0] = max(1-PowerSums(p.spectrum.Values, c.Norm)[0], 0)
	for _, norm := range centred.Norms {
		p.squares, p.meanSquare = append(p.squares, grow*norm*grow*norm), p.meanSquare+norm*norm/float64(rows)
	}
	if j.Scale {
		p.units = slices.Clone(second.Scale)
		for _, constant := range second.Constant {
			p.units[constant] = math.Inf(1)
		}
	}
	return p, nil
}

// sample reads so many rows, in short runs from all over the data. An incomplete
// row gets the weight 0.
func sample(index matrix.Index, cols, rows int, seed uint64) (s matrix.Block, err error) {
	const runs = 64
	random := rand.New(rand.NewPCG(seed, 0))
	values, weights := matrix.NewDense[float64](rows, cols, nil), slices.Repeat([]float64{1}, rows)
	s.Values = values
	var scratch []byte
	for r := range runs {
		at, count := rows*r/runs, rows*(r+1)/runs-rows*r/runs
		from := int((float64(r) + random.Float64()) / runs * float64(index.Len()-count))
		b, err := index.ReadRows(from, from+count, &scratch)
		if err != nil {
			return s, err
		}
		if b.Weights != nil {
			s.Weights = weights
			copy(weights[at:], b.Weights)
		}
		for i := range count {
			if b.Values.CopyRow(values.Row(at+i), i); math.IsNaN(0 * blas.Dot(values.Row(at+i), values.Row(at+i))) {
				clear(values.Row(at + i))
				s.Weights, weights[at+i] = weights, 0
			}
		}
	}
	return s, nil
}
