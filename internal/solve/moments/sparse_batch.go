package moments

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// A column is full if one in fullShare of a batch's rows, or of their weight,
	// stores it. From about there on, vectors multiply its zeros sooner than scalars
	// skip them. The mean of any other makes up at most that share of its squares
	// (Cauchy-Schwarz), so centring it afterwards cancels next to nothing.
	fullShare = 4
	// padding is the entries of 0 that end a light row, so that it can be read in fours.
	padding = 3
	// roomy is how many times its planned entries a batch may hold in its full columns.
	roomy = 4
)

// batch is some sparse rows, each times the root of its weight, in two parts: the
// full columns, dense and centred, and the light ones as they are.
type batch struct {
	*sparsePlan
	block    matrix.Block
	arranged bool // otherwise it is too large, and to be taken in halves
	count    float64
	columns  []column
	// The products are about mean + low - residual.
	mean, low, residual []float64

	full   []int32 // in rising order
	dense  matrix.Dense[float64]
	light  matrix.CSR[float64] // with a column more for each entry of padding
	tails  []tail              // of each light entry, by columns
	starts []int32             // of each column's tails
}

// column is what a batch stores of one.
type column struct {
	weight, sum float64
	entries     int32
	slot        int32 // its place among the full ones, or -1
	varies      bool
}

// tail is a light row from one of its entries on, without the padding.
type tail struct{ from, to int32 }

// take arranges a block whose first row has the given number.
func (b *batch) take(p *sparsePlan, block matrix.Block, first int) (err error) {
	if b.sparsePlan == nil {
		each := func() []float64 { return make([]float64, p.cols) }
		*b = batch{sparsePlan: p, columns: make([]column, p.cols), mean: each(), low: each(), residual: each(), starts: make([]int32, p.cols+2)}
	}
	b.survey(block)
	if slices.ContainsFunc(b.columns, func(c column) bool { return math.IsNaN(c.sum - c.sum) }) {
		if b.NonFinite != nil {
			if block, err = b.NonFinite(block, first); err != nil {
				return err
			}
		}
		if err := dataset.CheckFinite(block.Values, first); err != nil {
			return err
		}
		b.survey(block)
	}
	b.arrange()
	return nil
}

func (b *batch) weight(i int) float64 {
	if b.block.Weights == nil {
		return 1
	}
	return b.block.Weights[i]
}

// survey finds the count and the columns' sums.
func (b *batch) survey(block matrix.Block) {
	b.block, b.count = block, 0
	clear(b.columns)
	switch c := block.Values.(type) {
	case *matrix.CSR[float64]:
		surveyRows(b, c)
	case *matrix.CSR[float32]:
		surveyRows(b, c)
	}
}

func surveyRows[T matrix.Float](b *batch, rows *matrix.CSR[T]) {
	for i := range rows.Rows {
		w, columns := b.weight(i), b.columns
		indices, values := rows.Row(i)
		for e, v := range values[:len(indices)] {
			c := &columns[indices[e]]
			c.weight, c.sum, c.entries = c.weight+w, c.sum+w*float64(v), c.entries+1
		}
		b.count += w
	}
}

// arrange makes the two parts of the rows that were surveyed, if they have room.
func (b *batch) arrange() {
	if b.arranged = true; b.count == 0 {
		return
	}
	rows := b.block.Len()
	b.full, b.starts[1] = b.full[:0], 0
	for j := range b.columns {
		c := &b.columns[j]
		if c.slot, b.starts[j+2] = -1, b.starts[j+1]+c.entries; fullShare*int(c.entries) >= rows || fullShare*c.weight >= b.count {
			c.slot, b.starts[j+2], b.full = int32(len(b.full)), b.starts[j+1], append(b.full, int32(j))
		}
		b.mean[j], b.low[j], b.residual[j] = c.sum/b.count, 0, c.sum/b.count
	}
	width, light := kernel.RoundUp(len(b.full), kernel.Width), int(b.starts[b.cols+1])
	if b.arranged = rows == 1 || max(rows*(width-kernel.Width), 2*light) <= roomy*b.entries; !b.arranged {
		return
	}
	b.dense = matrix.Dense[float64]{Rows: rows, Cols: width, Stride: width, Data: zeros(&b.dense.Data, rows*width)}
	b.tails, light = resized(b.tails, light), light+padding*rows
	b.light = matrix.CSR[float64]{Rows: rows, Cols: b.cols + padding,
		Offsets: resized(b.light.Offsets, rows+1), Indices: resized(b.light.Indices, light), Values: resized(b.light.Values, light)}
	switch c := b.block.Values.(type) {
	case *matrix.CSR[float64]:
		splitRows(b, c)
	case *matrix.CSR[float32]:
		splitRows(b, c)
	}
	b.listTails()
	b.centre()
}

func resized[T int | int32 | float64 | tail](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8) // the next batch may be a little larger
	}
	return s[:n]
}

func splitRows[T matrix.Float](b *batch, rows *matrix.CSR[T]) {
	n, lightIndices, lightValues := 0, b.light.Indices, b.light.Values
	for i := range rows.Rows {
		indices, values := rows.Row(i)
		root, dense := math.Sqrt(b.weight(i)), b.dense.Data[i*b.dense.Stride:]
		for e, j := range indices {
			v := float64(values[e])
			if c := &b.columns[j]; c.slot >= 0 {
				dense[c.slot] = v
			} else {
				if root*v != 0 {
					c.varies = true
				}
				lightIndices[n], lightValues[n] = j, root*v
				n++
			}
		}
		for extra := range padding {
			lightIndices[n], lightValues[n] = int32(b.cols+extra), 0
			n++
		}
		b.light.Offsets[i+1] = n
	}
}

// listTails sorts the light entries by their columns. Each start moves up one place as it does.
func (b *batch) listTails() {
	next, tails := b.starts[1:], b.tails
	for i := range b.light.Rows {
		from, to := b.light.Offsets[i], b.light.Offsets[i+1]-padding
		for e, j := range b.light.Indices[from:to] {
			tails[next[j]] = tail{int32(from + e), int32(to)}
			next[j]++
		}
	}
}

// centre takes the means off the full columns. Their sums are about the heaviest
// row, as those of a dense segment are.
func (b *batch) centre() {
	if len(b.full) == 0 {
		return
	}
	weights, heaviest := make([]float64, b.dense.Rows), 0
	for i := range weights {
		if weights[i] = b.weight(i); weights[i] > weights[heaviest] {
			heaviest = i
		}
	}
	tally := kernel.NewTally(b.dense.Cols)
	copy(tally.Origin, b.dense.Row(heaviest))
	kernel.Active.Float64.Tally(tally, b.dense.Data, b.dense.Stride, weights)
	mean := tally.Origin
	for h, j := range b.full {
		b.mean[j], b.low[j] = twoSum(mean[h], tally.Sum[h]/b.count)
		mean[h], b.residual[j], b.columns[j].varies = b.mean[j], b.low[j], tally.Varies[h] != 0
	}
	for i, w := range weights {
		row := b.dense.Row(i)
		if blas.Axpy(-1, mean, row); w != 1 {
			blas.Scale(math.Sqrt(w), row)
		}
	}
}
