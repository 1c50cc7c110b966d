package sweep

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// singles returns the memory of data as float32 values.
func singles(data []float64) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), 2*len(data))
}

// SingleProjector is [Projector] in float32, for the vectors of its New.
type SingleProjector struct {
	workspace
}

// NewSingleProjector returns a SingleProjector that uses so many threads.
func NewSingleProjector(threads int) *SingleProjector {
	return &SingleProjector{workspace{threads: par.Threads(threads), inFlight: math.MaxInt32}}
}

// New is [NewVectors]. The zeros that follow each row take part in the products.
func (*SingleProjector) New(count, length int) *matrix.Dense[float32] {
	stride := kernel.RoundUp(length, kernel.SingleCols)
	return &matrix.Dense[float32]{Rows: padded(count), Cols: length, Stride: stride, Data: singles(allocate(padded(count) * stride / 2))}
}

// window returns so many rows of v from one on, between two columns. Zeros pad it.
func window(v *matrix.Dense[float32], first, rows, from, to int) matrix.Dense[float32] {
	return matrix.Dense[float32]{Rows: rows, Cols: kernel.RoundUp(to-from, kernel.SingleCols), Stride: v.Stride, Data: v.Data[first*v.Stride+from:]}
}

// inShares is par.Do, but each worker does a run of tasks of its own before it
// helps the others. So it meets the same columns in every pass, in its own cache.
func inShares(threads, n int, backwards bool, task func(worker, i int)) {
	taken := make([]atomic.Int32, min(threads, n))
	par.Do(threads, len(taken), func(worker, _ int) {
		for k := range taken {
			share := (worker + k) % len(taken)
			from, to := n*share/len(taken), n*(share+1)/len(taken)
			for i := int(taken[share].Add(1)); i <= to-from; i = int(taken[share].Add(1)) {
				if backwards {
					task(worker, to-i)
				} else {
					task(worker, from+i-1)
				}
			}
		}
	})
}

// Inner returns basis blockᵀ.
func (p *SingleProjector) Inner(basis, block *matrix.Dense[float32]) *matrix.Dense[float64] {
	c, strips := matrix.NewDense[float64](basis.Rows, block.Rows, nil), stripsOf(basis.Rows, basis.Cols)
	for g := 0; g < block.Rows; g += Width {
		sums := p.between.dense(strips.parts, basis.Rows*Width)
		inShares(p.threads, strips.parts, false, func(_, part int) {
			clear(sums.Row(part))
			strips.panels(part, panelCols, func(from, to int) {
				a, v := window(basis, 0, basis.Rows, from, to), window(block, g, Width, from, to)
				kernel.Active.Single.Dot(sums.Row(part), &a, &v, nil)
			})
		})
		for part := 1; part < strips.parts; part++ {
			blas.Axpy(1, sums.Row(part), sums.Row(0))
		}
		for i := range c.Rows {
			copy(c.Row(i)[g:], sums.Row(0)[i*Width:][:Width])
		}
	}
	return c
}

// Combine adds cᵀ basis to block.
func (p *SingleProjector) Combine(block *matrix.Dense[float32], c *matrix.Dense[float64], basis *matrix.Dense[float32]) {
	t, strips := inGroups(c), stripsOf(basis.Rows, basis.Cols)
	// Backwards, because Inner has left the last columns in the cache.
	inShares(p.threads, strips.parts, true, func(_, part int) {
		strips.panels(part, panelCols, func(from, to int) {
			addProducts(window(block, 0, block.Rows, from, to), t, window(basis, 0, basis.Rows, from, to))
		})
	})
}

// Rotate sets dst = cᵀ src. The two may share their rows.
func (p *SingleProjector) Rotate(dst *matrix.Dense[float32], c *matrix.Dense[float64], src *matrix.Dense[float32]) {
	t, strips := inGroups(c), stripsOf(src.Rows, src.Cols)
	inShares(p.threads, strips.parts, false, func(worker, part int) {
		strips.panels(part, 2*kernel.TileCols, func(from, to int) {
			a := window(src, 0, src.Rows, from, to)
			panel := matrix.NewDense(c.Cols, a.Cols, singles(p.own[worker].block.take(c.Cols*a.Cols/2)))
			clear(panel.Data)
			addProducts(*panel, t, a)
			for g := range dst.Rows {
				copy(dst.Row(g)[from:to], panel.Row(g))
			}
		})
	})
}

// inGroups returns c in float32, Width columns after another.
func inGroups(c *matrix.Dense[float64]) []float32 {
	t := make([]float32, c.Rows*c.Cols)
	for i := range c.Rows {
		for g, value := range c.Row(i) {
			t[(g/Width*c.Rows+i)*Width+g%Width] = float32(value)
		}
	}
	return t
}

// addProducts adds tᵀa to z, for a t of inGroups. Summing a few rows at a time
// keeps the rounding small, and lets the hardware follow them all.
func addProducts(z matrix.Dense[float32], t []float32, a matrix.Dense[float32]) {
	for i := 0; i < a.Rows; i += kernel.TileRows {
		rows := window(&a, i, min(kernel.TileRows, a.Rows-i), 0, a.Cols)
		for g := 0; g < z.Rows; g += Width {
			v := window(&z, g, Width, 0, z.Cols)
			kernel.Active.Single.Axpy(&v, t[g*a.Rows+i*Width:][:rows.Rows*Width], &rows, nil)
		}
	}
}
