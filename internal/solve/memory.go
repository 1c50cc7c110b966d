package solve

import (
	"cmp"

	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// statisticsBytes is what the mean, the scale and the sums behind them take for
// each column.
const statisticsBytes = 80

// Memory returns the bytes, beside any rows that are held, with which [Solve]
// answers a problem on such rows, and the result can be used. It errs on the high side. If the values decide
// how many are kept, it is a guess.
func Memory(p Problem, schema matrix.Schema) float64 {
	j := newJob(p, schema)
	if p.Solver == matrix.SolverDense || p.All && schema.Sparse && !p.Statistical {
		return max(j.denseMemory(schema.Rows), j.resultMemory())
	}
	return max(j.krylovMemory(), j.resultMemory())
}

// likelyK returns how many vectors to plan for.
func (j job) likelyK() int {
	rows, cols := cmp.Or(j.schema.Rows, j.schema.Cols), j.schema.Cols
	s := situation{k: j.fixedK(j.schema.Sparse, rows, cols), share: j.Share > 0, sparse: j.schema.Sparse}
	return s.likelyK(min(rows, cols))
}

// krylovMemory bounds what the Krylov engine needs with its smallest basis.
func (j job) krylovMemory() float64 {
	const spare = 48       // vectors: the blocks beyond k, those of a product, and padding
	const probes = 2 << 20 // bytes, for the tail of narrow data
	k, rows, cols := j.likelyK(), float64(j.schema.Rows), float64(j.schema.Cols)
	short, long := min(rows, cols), 8.0 // vectors of the long side
	if j.Left || rows < cols {
		long += float64(k) + 8
	}
	values := short*float64(2*k+spare) + max(rows, cols)*long + cols*spare
	if j.schema.Sparse {
		values += sweep.ReadBytes / 8
	}
	return 8*values + statisticsBytes*cols + 2*dense.EigenMemory(k+spare, k+spare) + probes
}

// passMemory is what the pass of a one-pass engine takes on one thread, beside
// its square matrix.
func passMemory(solver matrix.Solver, cols int) float64 {
	if solver == matrix.SolverQR {
		_, bytes := factorSegment(cols)
		return bytes
	}
	return float64(moments.Memory(cols, moments.Options{Threads: 1})) - 8*float64(cols)*float64(cols)
}

// resultMemory is what it takes to write out the result and to apply it.
func (j job) resultMemory() float64 {
	k := j.likelyK()
	need := convention.ModelMemory(k, j.schema.Cols) + convention.WorkMemory(k, j.schema.Cols)
	if j.Left { // as rows and, if the caller asks for all at once, as columns
		need += 2 * 8 * float64(k) * float64(j.schema.Rows)
	}
	return need
}

// Bytes returns the memory that a spectrum takes.
func (s *Spectrum) Bytes() float64 {
	size := convention.ModelMemory(0, len(s.Mean))
	for _, m := range []*matrix.Dense[float64]{s.Right, s.Left, s.Gram} {
		if m != nil {
			size += 8 * float64(cap(m.Data))
		}
	}
	return size
}

// SummaryMemory returns the bytes with which summaries of so many columns can be
// merged one by one and then solved, the summaries included.
func SummaryMemory(cols int) float64 {
	square := 8 * float64(cols) * float64(cols)
	return max(2*square+MergeMemory(cols), square+dense.SVDMemory(cols, cols, cols, dense.SVDOptions{Right: true}))
}

// MergeMemory returns the bytes that [Merge] needs beside its parts: the total,
// a part in another order, and the copies with which that is stacked and reduced.
func MergeMemory(cols int) float64 { return 4 * 8 * float64(cols) * float64(cols) }
