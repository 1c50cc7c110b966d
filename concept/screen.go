package concept

import (
	"context"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// narrowCopy is a model's components in float32, made when they are first needed
// if there is memory to spare.
type narrowCopy struct {
	once       sync.Once
	components *matrix.Dense[float32]
	scratch    sync.Pool // of *[stretch]float32
}

func (n *narrowCopy) of(v *matrix.Dense[float64]) *matrix.Dense[float32] {
	n.once.Do(func() {
		if run.Take(context.Background(), "a copy of the concepts", 4*float64(v.Rows*v.Cols)) != nil {
			return
		}
		n.components = matrix.NewDense[float32](v.Rows, v.Cols, nil)
		n.scratch.New = func() any { return new([stretch]float32) }
		for c := range v.Rows {
			row := n.components.Row(c)
			for j, x := range v.Row(c) {
				row[j] = float32(x)
			}
		}
	})
	return n.components
}

// screen finds a short list of a large model by reading half the bytes: it draws
// up a longer list in float32, and scores that again in float64. It fails unless
// the error bound proves that nothing beyond the longer list could belong.
func (p *Profile) screen(opts RankOptions) (_ []Item, ok bool) {
	const cached, shortList = 1 << 18, 100
	v, narrow, predictor := p.model.Components(), &p.model.narrow, p.model.predictor
	top, err := listLength(opts.Top)
	if err != nil || top > shortList || v.Rows*v.Cols < cached || p.length == 0 {
		return nil, false
	}
	components, direction := narrow.of(v), make([]float32, v.Rows)
	if components == nil {
		return nil, false
	}
	for c, x := range p.vector {
		direction[c] = float32(x / p.length)
	}
	opts.Top = top + top/2 + 8
	rough, err := p.rankColumns(opts, refiner{}, func(dst []float64, from int) {
		products := narrow.scratch.Get().(*[stretch]float32)
		defer narrow.scratch.Put(products)
		blas.Gemv(blas.T, 1, components.Slice(0, v.Rows, from, from+len(dst)), direction, 0, products[:len(dst)])
		length := p.length
		for j, product := range products[:len(dst)] {
			dst[j] = length * float64(product)
		}
		if predictor != nil {
			blas.Axpy(1, predictor.columnBiases[from:from+len(dst)], dst)
		}
	})
	// A product of two vectors of length at most 1 errs by at most k + 2 roundings.
	doubt := float64(v.Rows+3) * 0x1p-24 * p.size()
	if err != nil || len(rough) < opts.Top || rough[top-1].Score-rough[opts.Top-1].Score <= 2*doubt {
		return nil, false
	}
	exact := newLeaders(top, p.size())
	for _, item := range rough {
		exact.offer(item.Index, p.exactScore(item.Index))
	}
	return exact.final(rough[:0]), true
}
