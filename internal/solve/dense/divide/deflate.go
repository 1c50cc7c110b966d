package divide

import (
	"cmp"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
)

// merge joins two solved halves. In the basis of their vectors, numbered by
// position, a tridiagonal block is D + z zᵀ, and a bidiagonal one is D with z
// for its row split, where D is zero. Deflation sets aside the positions that
// are solved already, and leaves a secular equation with distinct poles.
type merge struct {
	halves   [2]*node
	singular bool
	split    int

	rotations []rotation
	active    []int     // the positions that are left, by ascending pole
	poles     []float64 // D at those
	// weights[Right] is z at those. The vector of a root, on either side, is
	// the weights over the distances to the poles.
	weights          [2][]float64
	origins, offsets []float64 // the roots, ascending
	// source tells, for each vector of the block, the root that it belongs to,
	// or the complement of the position at which it was deflated.
	source []int
}

// rotation replaced the basis vectors x and y at two positions by c x + s y and
// c y - s x, which moved all of their weight to the first.
type rotation struct {
	kept, cleared int
	c, s          float64
	rightOnly     bool
}

func (m *merge) rotate(z []float64, kept, cleared int, rightOnly bool) {
	c, s, r := givens(z[kept], z[cleared])
	z[kept], z[cleared] = r, 0
	m.rotations = append(m.rotations, rotation{kept, cleared, c, s, rightOnly})
}

// layOut returns D and z, given the factors of the halves' last and first
// entries, and the positions of the halves' values in ascending order.
func (m *merge) layOut(upper, lower float64) (d, z []float64, ascending []int) {
	a, b := m.halves[0], m.halves[1]
	n := a.columns + b.columns
	store := make([]float64, 2*n)
	d, z = store[:n], store[n:]
	copy(d, a.values)
	copy(d[a.columns:], b.values)
	for i, x := range a.last {
		z[i] = upper * x
	}
	for i, x := range b.first {
		z[a.columns+i] = lower * x
	}
	positions := make([]int, 2*n)
	m.active, ascending = positions[:0:n], positions[n:n]
	for i, j := len(a.values)-1, len(b.values)-1; i >= 0 || j >= 0; {
		if j < 0 || i >= 0 && a.values[i] <= b.values[j] {
			ascending = append(ascending, i)
			i--
		} else {
			ascending = append(ascending, a.columns+j)
			j--
		}
	}
	return d, z, ascending
}

// deflateTridiagonal returns D, given the entry that was torn out.
func (m *merge) deflateTridiagonal(tear float64) []float64 {
	root := math.Sqrt(math.Abs(tear))
	d, z, ascending := m.layOut(root, math.Copysign(root, tear))
	length := math.Sqrt2 * root // of z
	tolerance := 2*eps*max(largest(d), length*length) + floor
	for _, i := range ascending {
		if math.Abs(z[i])*length <= tolerance {
			continue
		}
		if last := len(m.active) - 1; last >= 0 {
			// Rotating the two weights into one leaves gap·c·s off the diagonal.
			j := m.active[last]
			if gap, squares := d[i]-d[j], z[i]*z[i]+z[j]*z[j]; math.Abs(gap*z[i]*z[j]) <= tolerance*squares {
				moved := gap * (z[j] * z[j] / squares)
				d[i] -= moved
				d[j] += moved
				m.rotate(z, i, j, false)
				m.active = m.active[:last]
			}
		}
		m.active = append(m.active, i)
	}
	m.compress(d, z)
	return d
}

// deflateBidiagonal returns D, given the two entries of the row between the halves.
func (m *merge) deflateBidiagonal(diagonal, above float64) []float64 {
	d, z, ascending := m.layOut(diagonal, above)
	k := m.split
	tolerance := 2*eps*max(largest(d), math.Abs(diagonal), math.Abs(above)) + floor
	if len(d) > len(ascending)+1 { // of two null vectors, one stays null
		m.rotate(z, k, len(d)-1, true)
	}
	m.active = append(m.active, k)
	for _, i := range ascending {
		switch j := m.active[len(m.active)-1]; {
		case math.Abs(z[i]) <= tolerance:
		case d[i]-d[j] > tolerance:
			m.active = append(m.active, i)
		case j == k: // a value at rounding level has a null vector too
			d[i] = 0
			m.rotate(z, k, i, true)
		default:
			m.rotate(z, i, j, false)
			m.active[len(m.active)-1] = i
		}
	}
	if math.Abs(z[k]) <= tolerance {
		z[k] = tolerance // the pole at 0 cannot be set aside while its row is in use
		if len(m.active) == 1 {
			m.active = nil
		}
	}
	m.compress(d, z)
	return d
}

func (m *merge) compress(d, z []float64) {
	n := len(m.active)
	store := make([]float64, 5*n)
	m.poles, m.origins, m.offsets = store[:n], store[n:2*n], store[2*n:3*n]
	m.weights = [2][]float64{store[3*n : 4*n], store[4*n:]}
	for j, i := range m.active {
		m.poles[j], m.weights[Right][j] = d[i], z[i]
	}
}

// order puts the roots among the deflated values in d, and returns them all in
// descending order.
func (m *merge) order(d []float64) []float64 {
	n := len(d)
	m.source = make([]int, n, n+1)
	for i := range m.source {
		m.source[i] = ^i
	}
	for _, i := range m.active {
		m.source[i] = 0
	}
	deflated := slices.DeleteFunc(slices.Clone(m.source), func(s int) bool { return s == 0 })
	slices.SortStableFunc(deflated, func(a, b int) int { return cmp.Compare(d[^b], d[^a]) })
	values := make([]float64, n)
	for i, j := 0, len(m.active)-1; i < n; i++ {
		if j >= 0 {
			values[i], m.source[i] = m.value(j), j
		}
		if j < 0 || len(deflated) > 0 && d[^deflated[0]] > values[i] {
			values[i], m.source[i], deflated = d[^deflated[0]], deflated[0], deflated[1:]
		} else {
			j--
		}
	}
	m.source = append(m.source, ^n) // the null vector, if there is one
	return values
}

// findEnds works out the first and last entries of a node's right vectors.
func (p Plan) findEnds(parent *node) {
	m, n, count := parent.merge, parent.columns, len(parent.active)
	store := make([]float64, 4*n+2*count)
	parent.first, parent.last = store[:n], store[n:2*n]
	ends := [2][]float64{store[2*n : 3*n], store[3*n : 4*n]} // by position
	active := dense{Rows: 2, Cols: count, Stride: count, Data: store[4*n:]}
	copy(ends[0], m.halves[0].first)
	copy(ends[1][m.halves[0].columns:], m.halves[1].last)
	for e, x := range ends {
		for _, r := range m.rotations {
			x[r.kept], x[r.cleared] = r.c*x[r.kept]+r.s*x[r.cleared], r.c*x[r.cleared]-r.s*x[r.kept]
		}
		for j, i := range m.active {
			active.Row(e)[j] = x[i]
		}
	}
	p.spans(count, n, func(from, to int) {
		vector := make([]float64, count)
		for i := from; i < to; i++ {
			if j := m.source[i]; j < 0 {
				parent.first[i], parent.last[i] = ends[0][^j], ends[1][^j]
			} else {
				scale := m.vector(vector, Right, j)
				parent.first[i], parent.last[i] = scale*blas.Dot(vector, active.Row(0)), scale*blas.Dot(vector, active.Row(1))
			}
		}
	})
}
