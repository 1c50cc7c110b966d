package solve

import (
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Columns describes the data as it is analysed.
type Columns struct {
	Rows int
	sweep.Statistics
}

// describe applies the conventions on centring and scaling to the columns'
// means and the lengths of their deviations from them.
func (p Problem) describe(n int, count float64, mean, spread []float64) Columns {
	cols := len(mean)
	store := make([]float64, 3*cols)
	c := Columns{n, sweep.Statistics{Count: count, Mean: store[:cols:cols], Scale: store[cols : 2*cols : 2*cols], Norms: store[2*cols:]}}
	for j, length := range spread {
		offset := math.Abs(mean[j]) * math.Sqrt(count)
		c.Scale[j] = 1
		// A column that varies only in its last bit is constant too: scaling
		// would blow its rounding up to a variance of 1.
		if length <= 2*eps*offset {
			c.Constant = append(c.Constant, j)
		} else if p.Scale {
			c.Scale[j] = length / math.Sqrt(count-p.DDOF)
		}
		c.Norms[j] = math.Hypot(length, offset) / c.Scale[j]
		if p.Center {
			c.Mean[j], c.Norms[j] = mean[j], length/c.Scale[j]
		}
	}
	c.Norm = blas.Norm(c.Norms)
	return c
}

// rawLength returns the length of column j before centring, which sets the noise that
// rounding the input left. A column that centring makes exactly zero has none.
func (c Columns) rawLength(j int) float64 {
	if c.Norms[j] == 0 {
		return 0
	}
	return math.Hypot(c.Norms[j], c.Mean[j]/c.Scale[j]*math.Sqrt(c.Count))
}

// rawNorm returns the Frobenius norm before centring.
func (c Columns) rawNorm() (norm float64) {
	for j := range c.Norms {
		norm = math.Hypot(norm, c.rawLength(j))
	}
	return norm
}

// noise returns the 2-norm of the input's rounding errors, in units of its epsilon,
// with a margin. Independent errors have about the norm of their longest column plus that
// of a row, and one rounding is at most 0.3 units in the root mean square. The margin
// covers data that was rounded several times, or has only so many distinct rows.
func (c Columns) noise(distinct int) float64 {
	const margin = 2
	var longest float64
	for j := range c.Norms {
		longest = max(longest, c.rawLength(j))
	}
	norm := c.rawNorm()
	return min(norm, margin*max(longest+norm/math.Sqrt(float64(c.Rows)), norm/math.Sqrt(float64(distinct))))
}

// rounding estimates the absolute error that a backward stable engine leaves
// in every singular value. Each column is perturbed by a few roundings of its
// length, which grow like a random walk over the merges that built the factor,
// and each of the n steps of the reduction adds one of the largest value.
func (c Columns) rounding(largest float64, merges int) float64 {
	n := float64(min(c.Rows, len(c.Mean)))
	return eps*c.Norm*(2+math.Sqrt(float64(merges))) + eps*largest*(8+math.Sqrt(n))
}

// checkRange reports sums of finite data that have overflowed.
func checkRange(sums ...float64) error {
	for _, v := range sums {
		if v*0 != 0 {
			return &matrix.ShapeError{Problem: "the values are so large that their sums overflow; divide the data by a constant"}
		}
	}
	return nil
}

// sumRows returns what add puts into cols sums for the rows from to to. It adds
// in a tree, because on data of few distinct values the roundings of one long
// sum all lean the same way.
func sumRows(threads, from, to, cols int, add func(i int, sums []float64)) []float64 {
	if to-from <= 32 {
		sums := make([]float64, cols)
		for i := from; i < to; i++ {
			add(i, sums)
		}
		return sums
	}
	ends, halves := [3]int{from, (from + to) / 2, to}, [2][]float64{}
	if to-from <= 2*dataset.SegmentRows(cols) {
		threads = 1
	}
	threads = par.Threads(threads)
	par.Do(threads, 2, func(_, i int) { halves[i] = sumRows((threads+1)/2, ends[i], ends[i+1], cols, add) })
	blas.Axpy(1, halves[1], halves[0])
	return halves[0]
}

// eachRow shares the rows of a among threads.
func eachRow(threads int, a *matrix.Dense[float64], change func(i int, row []float64)) {
	step := dataset.SegmentRows(a.Cols)
	par.Do(threads, par.Pieces(a.Rows, step), func(_, task int) {
		for i := task * step; i < min(task*step+step, a.Rows); i++ {
			change(i, a.Row(i))
		}
	})
}

// columnNorms returns the length of each column of a, at any scale.
func columnNorms(threads int, a *matrix.Dense[float64]) []float64 {
	sums := sumRows(threads, 0, a.Rows, 2*a.Cols, func(i int, sums []float64) {
		row := a.Row(i)
		squares, sizes := sums[:len(row)], sums[len(row):][:len(row)]
		for j, v := range row {
			squares[j] += v * v
			sizes[j] += math.Abs(v)
		}
	})
	var column []float64
	for j, size := range sums[a.Cols:] {
		sums[j] = math.Sqrt(sums[j])
		if size > 1e140 || size < 1e-130 && size > 0 { // the squares may be out of range
			column = column[:0]
			for i := range a.Rows {
				column = append(column, a.Row(i)[j])
			}
			sums[j] = blas.Norm(column)
		}
	}
	return sums[:a.Cols]
}

func divideColumns(threads int, a *matrix.Dense[float64], scale []float64) {
	eachRow(threads, a, func(_ int, row []float64) {
		for j, s := range scale {
			row[j] /= s
		}
	})
}
