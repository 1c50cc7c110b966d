package steps

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/matrix"
)

// tfidf multiplies a column by 1 + ln((1 + n)/(1 + d)), where d of the n rows of
// the fit are not zero in it.
type tfidf struct{ IDF []float64 }

func (tfidf) Name() string             { return "tfidf" }
func (tfidf) Set(p *matrix.Preprocess) { p.TFIDF = true }

func (s tfidf) from(p matrix.Preprocess) (Step, bool) { return s, p.TFIDF }

func (s tfidf) join(p *Program) { p.after = append(p.after, byColumn(s.IDF)) }

// byColumn returns the stage that multiplies each column by its factor.
func byColumn(factors []float64) func(*row) {
	return func(r *row) {
		for t := range r.values {
			r.values[t] *= factors[dataset.ColumnOf(r.indices, t)]
		}
	}
}

func (s tfidf) Undo(row []float64) bool {
	for j, factor := range s.IDF {
		row[j] /= factor
	}
	return true
}

func (s tfidf) store() []container.Array { return []container.Array{container.NewArray("idf", s.IDF)} }

func (tfidf) load(f *container.File, c matrix.Contract) Step {
	cols, _ := c.Variables()
	return tfidf{container.Get[float64](f, "idf", cols)}
}

// learnIDF may be given rows that lack steps which leave the zeros where they are.
func learnIDF(ctx context.Context, d *dataset.Set, threads int) (Step, error) {
	c, err := dataset.Reduce[*counts](ctx, d, countPass{}, threads, true)
	if err != nil {
		return nil, err
	}
	for j, present := range c.Present {
		c.Present[j] = 1 + math.Log((1+c.Rows)/(1+present))
	}
	return tfidf{c.Present}, nil
}

// counts holds the weight of some rows, and for each column that of those which
// are not zero in it.
type counts struct {
	Rows    float64
	Present []float64
}

func (c *counts) Merge(_ int, other dataset.Part) (dataset.Part, error) {
	c.Rows += other.(*counts).Rows
	blas.Axpy(1, other.(*counts).Present, c.Present)
	return c, nil
}

type countPass struct{}

func (countPass) Run(ctx context.Context, d *dataset.Set, _ int) (dataset.Part, error) {
	c, row := &counts{Present: make([]float64, d.Schema().Cols)}, make([]float64, d.Schema().Cols)
	return c, d.Each(ctx, dataset.Segments{Threads: 1}, func(_ int, b matrix.Block, _ int) error {
		for i := range b.Len() {
			weight := dataset.Weight(b, i)
			c.Rows += weight
			indices, values := dataset.StoredRow(row, b.Values, i)
			for t, v := range values {
				if math.Abs(v) > 0 {
					c.Present[dataset.ColumnOf(indices, t)] += weight
				}
			}
		}
		return nil
	}, nil)
}
