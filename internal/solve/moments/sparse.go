package moments

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// sparsePlan is how a pass over sparse rows is cut up. Workers only arrange their
// batches, and all threads add each one to the total, a row of it at a time.
type sparsePlan struct {
	Options
	cols, workers int
	rows, entries int // that a batch is meant to have
}

func newSparsePlan(cols int, opts Options) *sparsePlan {
	// A batch costs a sweep over the total, and should stay in the cache.
	const leastEntries, mostEntries, leastRows, mostRows = 1 << 15, 1 << 19, 128, 1 << 14
	opts.Threads = par.Threads(opts.Threads)
	p := &sparsePlan{Options: opts, cols: cols, workers: min(opts.Threads, 2+opts.Threads/4)}
	entries := min(max(float64(cols)*float64(cols)/8, leastEntries), mostEntries)
	p.rows = int(min(max(entries/opts.RowEntries, leastRows), mostRows))
	p.entries = int(float64(p.rows) * (opts.RowEntries + padding))
	return p
}

// memory counts a batch as it is read and as it is arranged, and what is added at once.
func (p *sparsePlan) memory() int64 {
	n, full := int64(p.cols), min(int64(p.cols), int64(fullShare*p.RowEntries)+kernel.Width)
	perWorker := (12+20)*int64(p.entries) + 8*min(full*int64(p.rows), roomy*int64(p.entries)) + 80*n
	return 8*n*n + 8*2*owedTerms*n + int64(p.workers)*perWorker + int64(p.Threads)*8*(kernel.Width*n+stripRows*full)
}

func (p *sparsePlan) run(ctx context.Context, src Source) (*Moments, error) {
	batches := make([]batch, p.workers)
	t := &sparseTotal{realTotal: realTotal{plan: &plan{Options: p.Options, cols: p.cols}}, spaces: make([][]float64, p.Threads)}
	t.start()
	err := src.Each(ctx, p.workers, p.rows, func(worker int, b matrix.Block, first int) error {
		return batches[worker].take(p, b, first)
	}, func(worker int) error {
		t.add(&batches[worker])
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.finish(), nil
}

// sparseTotal adds up batches. Until the end, a product may be in either triangle.
type sparseTotal struct {
	realTotal
	spaces  [][]float64 // for each thread
	longest int         // chain of additions within a batch
}

// stripRows is how many full columns are multiplied by the others at a time.
const stripRows = 64

func (t *sparseTotal) add(b *batch) {
	if !b.arranged {
		whole := b.block
		for _, half := range []matrix.Block{whole.Slice(0, whole.Len()/2), whole.Slice(whole.Len()/2, whole.Len())} {
			b.survey(half)
			b.arrange()
			t.add(b)
		}
		return
	}
	if t.m.Rows += b.block.Len(); b.count == 0 {
		return
	}
	gap := t.right.Row(t.owed)
	weight := t.m.mergeMean(b.count, b.mean, b.low, gap)
	for j, c := range b.columns {
		t.columns[j].varies = t.columns[j].varies || c.varies || gap[j] != 0
		if c.slot < 0 {
			t.longest = max(t.longest, int(c.entries))
		}
	}
	t.owe(weight, gap)
	t.owe(-b.count, b.residual)
	t.segments++

	const runColumns = 16
	strips := par.Pieces(len(b.full), stripRows)
	par.Do(t.Threads, strips, func(worker, i int) { t.addFull(&t.spaces[worker], b, i*stripRows) })
	panels := b.dense.Cols / kernel.Width
	par.Do(t.Threads, panels+par.Pieces(t.cols, runColumns), func(worker, i int) {
		if i < panels {
			t.addMixed(&t.spaces[worker], b, i*kernel.Width)
		} else if from := (i - panels) * runColumns; len(b.tails) > 0 {
			t.addLight(&t.spaces[worker], b, from, min(from+runColumns, t.cols))
		}
	})
}

func zeros(space *[]float64, n int) []float64 {
	*space = kernel.Grow(*space, n)
	clear(*space)
	return *space
}

// addFull adds the products of a strip of the full columns with themselves and the later ones.
func (t *sparseTotal) addFull(space *[]float64, b *batch, from int) {
	later := b.full[from:]
	count, rows := min(stripRows, len(later)), b.dense.Rows
	products := matrix.NewDense(count, len(later), zeros(space, count*len(later)))
	blas.Gemm(1, blas.T, blas.N, 1, b.dense.Slice(0, rows, from, from+count), b.dense.Slice(0, rows, from, len(b.full)), 0, products)
	for h, i := range later[:count] {
		row, columns := t.m.Scatter.Row(int(i)), later[h:]
		for at, v := range products.Row(h)[h:] {
			row[columns[at]] += v
		}
	}
}

// addMixed adds the products of a panel of the full columns with the light ones.
func (t *sparseTotal) addMixed(space *[]float64, b *batch, from int) {
	if len(b.tails) == 0 {
		return
	}
	light, _ := kernel.SparseOf(&b.light)
	products := matrix.NewDense(light.Cols, kernel.Width, zeros(space, light.Cols*kernel.Width))
	kernel.Active.Skinny.Scatter(products, new([kernel.Width]float64), light, b.dense.Slice(0, light.Rows, from, from+kernel.Width))
	for g, i := range b.full[from:min(from+kernel.Width, len(b.full))] {
		for j, row := 0, t.m.Scatter.Row(int(i)); j < len(row); j++ {
			row[j] += products.Data[j*kernel.Width+g]
		}
	}
}

// addLight adds the products of some light columns with themselves and the later
// ones, a column at a time (Gustavson, 1978).
func (t *sparseTotal) addLight(space *[]float64, b *batch, from, to int) {
	sums := zeros(space, b.light.Cols)
	for i := from; i < to; i++ {
		tails := b.tails[b.starts[i]:b.starts[i+1]]
		if len(tails) == 0 {
			continue
		}
		addTails(sums, b.light.Indices, b.light.Values, tails)
		blas.Axpy(1, sums[i:t.cols], t.m.Scatter.Row(i)[i:])
		clear(sums[i:])
	}
}

// addTails adds to sums each tail times its first value.
//
//go:noinline
func addTails(sums []float64, indices []int32, values []float64, tails []tail) {
	values = values[:len(indices)]
	for _, t := range tails {
		v := values[t.from]
		for e := int(t.from); e < int(t.to); e += 4 {
			j, x := indices[e:e+4:e+4], values[e:e+4:e+4]
			sums[j[0]] += v * x[0]
			sums[j[1]] += v * x[1]
			sums[j[2]] += v * x[2]
			sums[j[3]] += v * x[3]
		}
	}
}

func (t *sparseTotal) finish() *Moments {
	t.settle()
	fold(t.m.Scatter, t.Threads)
	if t.m.Rounding = t.rounding(); !math.IsInf(t.m.Rounding, 0) {
		// As there, but nothing measures the drift here. A light column's squares
		// and its mean's share of them are taken apart, which at most doubles the error.
		t.m.Rounding = 2 * (t.m.Rounding + eps64*float64(t.longest+t.segments)/4)
	}
	return t.m
}

// fold sets both triangles to their sum.
func fold(c *triangle, threads int) {
	const band = 16
	par.Do(threads, par.Pieces(c.Rows, band), func(_, task int) {
		from, to := task*band, min((task+1)*band, c.Rows)
		for j := range to {
			for i := max(from, j+1); i < to; i++ {
				upper, lower := &c.Data[j*c.Stride+i], &c.Data[i*c.Stride+j]
				*upper += *lower
				*lower = *upper
			}
		}
	})
}
