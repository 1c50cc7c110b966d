package kernel

import (
	"unsafe"

	"github.com/eckart-go/eckart/matrix"
)

// The size of a tile: the matching piece of Width vectors stays in the
// first-level cache, and the hardware can follow that many rows at once. Each
// is a multiple of what any routine takes in a step.
const (
	TileRows = 24
	TileCols = 288
)

var zeros [TileCols]float64

var ones = func() (w [TileRows]float64) {
	for i := range w {
		w[i] = 1
	}
	return w
}()

// Dense is a view of a dense matrix of any element type.
type Dense struct {
	Rows, Cols int

	base   *byte
	stride int // in bytes
	kind   kind
}

// DenseOf returns a view of a valid m, or false if m is sparse.
func DenseOf(m matrix.Matrix) (Dense, bool) {
	switch m := m.(type) {
	case *matrix.Dense[float64]:
		return view(m, kindFloat64), true
	case *matrix.Dense[float32]:
		return view(m, kindFloat32), true
	case *matrix.Dense[uint8]:
		return view(m, kindUint8), true
	case *matrix.Dense[int8]:
		return view(m, kindInt8), true
	}
	return Dense{}, false
}

func view[T matrix.Number](m *matrix.Dense[T], k kind) Dense {
	return Dense{Rows: m.Rows, Cols: m.Cols, base: firstByte(m.Data), stride: m.Stride * k.size(), kind: k}
}

// EntryBytes returns the size of an entry.
func (a Dense) EntryBytes() int { return a.kind.size() }

// Slice returns rows i0 to i1 and columns j0 to j1, ends excluded.
func (a Dense) Slice(i0, i1, j0, j1 int) Dense {
	if i0 < 0 || i1 > a.Rows || j0 < 0 || j1 > a.Cols {
		panic("kernel: slice out of range")
	}
	if i1 > i0 && j1 > j0 {
		a.base = a.at(i0, j0)
	}
	a.Rows, a.Cols = i1-i0, j1-j0
	return a
}

func (a Dense) at(i, j int) *byte {
	return (*byte)(unsafe.Add(unsafe.Pointer(a.base), i*a.stride+j*a.kind.size()))
}

func firstByte[T matrix.Number](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

// Dot adds (a - 1 centreᵀ) vᵀ to t. A nil centre is zero. Width divides the
// number of rows of v, but zeros that pad them may cost nothing.
func (k *Skinny) Dot(t *matrix.Dense[float64], a Dense, centre []float64, v *matrix.Dense[float64]) {
	count := v.Rows
	if last := count - k.group; last%Width > 0 && isZero(v.Slice(last, count, 0, v.Cols)) {
		count = last
	}
	k.tiles(func(k *Skinny) tileFunc { return forEntries(k.plainDot, &k.dot, a, centre) }, a, centre, v, t, count)
}

// Axpy adds tᵀ(a - 1 centreᵀ) to v, under the same terms as Dot.
func (k *Skinny) Axpy(v, t *matrix.Dense[float64], a Dense, centre []float64) {
	count := t.Cols
	if last := count - k.group; last%Width > 0 && isZero(t.Slice(0, t.Rows, last, count)) {
		count = last
	}
	k.tiles(func(k *Skinny) tileFunc { return forEntries(k.plainAxpy, &k.axpy, a, centre) }, a, centre, v, t, count)
}

// DotAxpy adds a vᵀ to t and sᵀa to w, for at most TileCols columns. Every routine
// asks for a share of the next tile, so that memory is busy during both products.
// More says that as many rows follow a in memory as a tile has.
func (k *Skinny) DotAxpy(t, v, w, s *matrix.Dense[float64], a Dense, more bool) {
	if a.Cols > TileCols || v.Rows%Width != 0 || v.Cols != a.Cols || t.Rows != a.Rows || t.Cols != v.Rows ||
		w.Rows != v.Rows || w.Cols != v.Cols || s.Rows != t.Rows || s.Cols != t.Cols {
		panic("kernel: shapes do not agree")
	}
	k.eachTile(a, TileRows, func(k *Skinny, i, j, rows, cols int) {
		ahead, calls, size := 0, 2*v.Rows/k.group, a.kind.size()
		if more || i+2*rows <= a.Rows {
			ahead = rows * a.stride
		}
		share, pace := cols*size/calls, (k.lanes*size+calls-1)/calls
		each := func(run tileFunc, v, t *matrix.Dense[float64]) {
			for g := 0; g < v.Rows; g, ahead = g+k.group, ahead+share {
				run(a.at(i, j), a.stride, rows, cols, ahead, pace, &zeros[0], &v.Data[g*v.Stride+j], 8*v.Stride, &t.Data[i*t.Stride+g], 8*t.Stride)
			}
		}
		each(forEntries(k.plainDot, &k.dot, a, nil), v, t)
		each(forEntries(k.plainAxpy, &k.axpy, a, nil), w, s)
	})
}

func forEntries(plain tileFunc, centred *[4]tileFunc, a Dense, centre []float64) tileFunc {
	if centre == nil && a.kind == kindFloat64 {
		return plain
	}
	return centred[a.kind]
}

func isZero(m *matrix.Dense[float64]) bool {
	for i := range m.Rows {
		for _, x := range m.Row(i) {
			if x != 0 {
				return false
			}
		}
	}
	return true
}

// tiles runs a routine on the first count vectors.
func (k *Skinny) tiles(routine func(*Skinny) tileFunc, a Dense, centre []float64, v, t *matrix.Dense[float64], count int) {
	if v.Rows%Width != 0 || v.Rows != t.Cols || v.Cols != a.Cols || t.Rows != a.Rows || (centre != nil && len(centre) != a.Cols) {
		panic("kernel: shapes do not agree")
	}
	k.eachTile(a, TileRows, func(k *Skinny, i, j, rows, cols int) {
		c := &zeros[0]
		if centre != nil {
			c = &centre[j]
		}
		// Ask for the next tile while working on this one, but for nothing past
		// the last row: to prefetch an unmapped page walks the page tables every time.
		ahead := cols * a.kind.size()
		if j+cols+k.lanes > a.Cols {
			ahead = min(rows, a.Rows-i-rows)*a.stride - j*a.kind.size()
		}
		// Each group of vectors asks for its share, so that memory is read at an even pace.
		shares := max(count/k.group, 1)
		share, pace := cols*a.kind.size()/shares, (k.lanes*a.kind.size()+shares-1)/shares
		for g, run := 0, routine(k); g < count; g += k.group {
			run(a.at(i, j), a.stride, rows, cols, ahead+g/k.group*share, pace, c, &v.Data[g*v.Stride+j], 8*v.Stride, &t.Data[i*t.Stride+g], 8*t.Stride)
		}
	})
}

// eachTile covers a with tiles. The columns that do not fill a register go to
// the portable routines.
func (k *Skinny) eachTile(a Dense, height int, visit func(k *Skinny, i, j, rows, cols int)) {
	whole := a.Cols - a.Cols%k.lanes
	for i := 0; i < a.Rows; i += height {
		rows := min(height, a.Rows-i)
		for j := 0; j < whole; j += TileCols {
			visit(k, i, j, rows, min(TileCols, whole-j))
		}
		if whole < a.Cols {
			visit(&portableSkinny, i, whole, rows, a.Cols-whole)
		}
	}
}

// Moments adds the weighted column sums of d, d² and |d| to the three rows of
// sums, where d = (a - 1 centreᵀ) diag(unit). Nil weights are ones.
func (k *Skinny) Moments(sums *matrix.Dense[float64], a Dense, centre, unit, weights []float64) {
	if sums.Rows != 3 || sums.Cols != a.Cols || len(centre) != a.Cols || len(unit) != a.Cols || (weights != nil && len(weights) != a.Rows) {
		panic("kernel: shapes do not agree")
	}
	const height = TileRows / 3 // with so little arithmetic, more rows at once only slow the memory
	k.eachTile(a, height, func(k *Skinny, i, j, rows, cols int) {
		w := &ones[0]
		if weights != nil {
			w = &weights[i]
		}
		k.moments[a.kind](a.at(i, j), a.stride, rows, cols, &centre[j], &unit[j], w, &sums.Data[j], 8*sums.Stride)
	})
}
