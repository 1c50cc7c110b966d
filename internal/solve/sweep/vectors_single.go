package sweep

import (
	"context"
	"math"
	"unsafe"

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

// Inner returns basis blockᵀ.
func (p *SingleProjector) Inner(basis, block *matrix.Dense[float32]) *matrix.Dense[float64] {
	c, strips := matrix.NewDense[float64](basis.Rows, block.Rows, nil), stripsOf(basis.Rows, basis.Cols)
	for g := 0; g < block.Rows; g += Width {
		sum, _ := p.sum(context.Background(), strips.parts, basis.Rows*Width, 0, func(_ *scratch, part int, sum []float64) error {
			strips.panels(part, panelCols, func(from, to int) {
				a, v := window(basis, 0, basis.Rows, from, to), window(block, g, Width, from, to)
				kernel.Active.Single.Dot(sum, &a, &v, nil)
			})
			return nil
		}) // only a context can fail it
		for i := range c.Rows {
			copy(c.Row(i)[g:], sum[i*Width:][:Width])
		}
	}
	return c
}

// Combine adds cᵀ basis to block.
func (p *SingleProjector) Combine(block *matrix.Dense[float32], c *matrix.Dense[float64], basis *matrix.Dense[float32]) {
	t, strips := inGroups(c), stripsOf(basis.Rows, basis.Cols)
	par.Do(p.threads, strips.parts, func(_, part int) {
		// Backwards, because Inner has left the last columns in the cache.
		strips.panels(strips.parts-1-part, panelCols, func(from, to int) {
			addProducts(window(block, 0, block.Rows, from, to), t, window(basis, 0, basis.Rows, from, to))
		})
	})
}

// Rotate sets dst = cᵀ src. The two may share their rows.
func (p *SingleProjector) Rotate(dst *matrix.Dense[float32], c *matrix.Dense[float64], src *matrix.Dense[float32]) {
	t, strips := inGroups(c), stripsOf(src.Rows, src.Cols)
	par.Do(p.threads, strips.parts, func(worker, part int) {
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
