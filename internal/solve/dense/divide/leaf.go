package divide

import (
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// maxSweeps bounds the QR sweeps per value; two or three are usual.
const maxSweeps = 60

// givens returns the rotation for which c x + s y = r and c y - s x = 0.
func givens(x, y float64) (c, s, r float64) {
	r = math.Sqrt(x*x + y*y)
	if r < 0x1p-500 { // the squares have lost digits, but both are far below the floor
		return 1, 0, x
	}
	return x / r, y / r, r
}

// rotateRows replaces rows i and j, x and y, by c x + s y and c y - s x.
func rotateRows(a *dense, i, j int, c, s float64) {
	x, y := a.Data[i*a.Cols:][:a.Cols], a.Data[j*a.Cols:][:a.Cols]
	for k := range x {
		x[k], y[k] = c*x[k]+s*y[k], c*y[k]-s*x[k]
	}
}

// newLeaf returns a leaf whose vectors are the identity.
func newLeaf(d []float64, columns, leftRows int) *node {
	store := make([]float64, columns*(columns+2)+leftRows*leftRows)
	leaf := &node{values: d, columns: columns, first: store[:columns], last: store[columns : 2*columns]}
	store = store[2*columns:]
	for side, n := range [...]int{Right: columns, Left: leftRows} {
		leaf.vectors[side] = dense{Rows: n, Cols: n, Stride: n, Data: store[:n*n]}
		for i := range n {
			store[i*n+i] = 1
		}
		store = store[n*n:]
	}
	return leaf
}

// IterateTridiagonal solves a small matrix by QR iteration alone. It replaces d
// by the values, destroys e, and rotates the rows of z, which has no gaps, from
// the basis that the matrix is in to the vectors.
func IterateTridiagonal(d, e []float64, z matrix.Dense[float64]) error {
	leaf, scale := node{values: d, vectors: [2]dense{Right: z}}, scaleToOne(d, e)
	err := leaf.tridiagonal(e)
	multiply(d, 1/scale)
	return err
}

// IterateBidiagonal is the same for singular values. Either basis may be empty.
func IterateBidiagonal(d, e []float64, left, right matrix.Dense[float64]) error {
	leaf, scale := node{values: d, vectors: [2]dense{Left: left, Right: right}}, scaleToOne(d, e)
	err := leaf.bidiagonal(e)
	multiply(d, 1/scale)
	return err
}

func tridiagonalLeaf(d, e []float64) (*node, error) {
	leaf := newLeaf(d, len(d), 0)
	err := leaf.tridiagonal(e)
	return leaf.recordEnds(), err
}

func bidiagonalLeaf(d, e []float64) (*node, error) {
	leaf := newLeaf(d, len(e)+1, len(d))
	err := leaf.bidiagonal(e)
	return leaf.recordEnds(), err
}

// sort puts a leaf's values, with their vectors, in descending order.
func (leaf *node) sort() {
	d := leaf.values
	for i := range d {
		top := i
		for j := i + 1; j < len(d); j++ {
			if d[j] > d[top] {
				top = j
			}
		}
		d[i], d[top] = d[top], d[i]
		for side := range leaf.vectors {
			if v := &leaf.vectors[side]; v.Rows > 0 && top != i {
				x, y := v.Row(i), v.Row(top)
				for k := range x {
					x[k], y[k] = y[k], x[k]
				}
			}
		}
	}
}

func (leaf *node) recordEnds() *node {
	for i := range leaf.columns {
		row := leaf.vectors[Right].Row(i)
		leaf.first[i], leaf.last[i] = row[0], row[len(row)-1]
	}
	return leaf
}

// unreduced returns the first row of the block that ends at row end and has no
// negligible entry off its diagonal.
func unreduced(d, e []float64, end int) int {
	start := end
	for ; start > 0; start-- {
		if math.Abs(e[start-1]) <= eps/2*(math.Abs(d[start-1])+math.Abs(d[start]))+floor {
			e[start-1] = 0
			break
		}
	}
	return start
}

// wilkinson returns the eigenvalue of [a b; b c] that is nearer to c.
func wilkinson(a, b, c float64) float64 {
	if b == 0 {
		return c
	}
	half := (a - c) / 2
	return c - b*b/(half+math.Copysign(math.Sqrt(half*half+b*b), half))
}

// tridiagonal is the implicit symmetric QR iteration (Golub and Van Loan,
// section 8.3).
func (leaf *node) tridiagonal(e []float64) error {
	d := leaf.values
	for end, sweeps := len(d)-1, 0; end > 0; {
		start := unreduced(d, e, end)
		if start == end {
			end--
			continue
		}
		if sweeps++; sweeps > maxSweeps*len(d) {
			return errStalled
		}
		x, bulge := d[start]-wilkinson(d[end-1], e[end-1], d[end]), e[start]
		for k := start; k < end; k++ {
			c, s, r := givens(x, bulge)
			if k > start {
				e[k-1] = r
			}
			t := s*(d[k+1]-d[k]) + 2*c*e[k]
			d[k] += s * t
			d[k+1] -= s * t
			e[k] = c*t - e[k]
			if k+1 < end {
				x, bulge = e[k], s*e[k+1]
				e[k+1] *= c
			}
			rotateRows(&leaf.vectors[Right], k, k+1, c, s)
		}
	}
	leaf.sort()
	return nil
}

// bidiagonal is the Golub-Kahan iteration (Golub and Van Loan, section 8.6).
func (leaf *node) bidiagonal(e []float64) error {
	d, n := leaf.values, len(leaf.values)
	if len(e) == n && n > 0 {
		leaf.clearColumn(e, 0, n)
	}
	tiny := eps/2*max(largest(d), largest(e)) + floor
	for end, sweeps := n-1, 0; end > 0; {
		start := unreduced(d, e, end)
		zero := end
		for zero >= start && math.Abs(d[zero]) > tiny {
			zero--
		}
		switch sweeps++; {
		case start == end:
			end--
		case sweeps > maxSweeps*n:
			return errStalled
		case zero == end:
			d[end] = 0
			leaf.clearColumn(e, start, end)
		case zero >= start:
			d[zero] = 0
			leaf.clearRow(e, zero, end)
		default:
			leaf.sweep(e, start, end)
		}
	}
	for i := range d {
		if math.Signbit(d[i]) {
			d[i] = -d[i]
			multiply(leaf.vectors[Left].Row(i), -1)
		}
	}
	leaf.sort()
	return nil
}

// clearColumn chases the only entry of a column up and out of the block.
func (leaf *node) clearColumn(e []float64, start, column int) {
	d, bulge := leaf.values, e[column-1]
	e[column-1] = 0
	for k := column - 1; k >= start; k-- {
		var c, s float64
		c, s, d[k] = givens(d[k], bulge)
		if k > start {
			bulge, e[k-1] = -s*e[k-1], c*e[k-1]
		}
		rotateRows(&leaf.vectors[Right], k, column, c, s)
	}
}

// clearRow chases the only entry of a row to the right and out of the block.
func (leaf *node) clearRow(e []float64, row, end int) {
	d, bulge := leaf.values, e[row]
	e[row] = 0
	for k := row + 1; k <= end; k++ {
		var c, s float64
		c, s, d[k] = givens(d[k], bulge)
		if k < end {
			bulge, e[k] = -s*e[k], c*e[k]
		}
		rotateRows(&leaf.vectors[Left], k, row, c, s)
	}
}

// sweep is one shifted QR step on BᵀB, done on B.
func (leaf *node) sweep(e []float64, start, end int) {
	d := leaf.values
	corner := d[end-1] * d[end-1]
	if end-1 > start {
		corner += e[end-2] * e[end-2]
	}
	shift := wilkinson(corner, d[end-1]*e[end-1], d[end]*d[end]+e[end-1]*e[end-1])
	x, bulge := d[start]*d[start]-shift, d[start]*e[start]
	for k := start; k < end; k++ {
		c, s, r := givens(x, bulge)
		if k > start {
			e[k-1] = r
		}
		x, e[k] = c*d[k]+s*e[k], c*e[k]-s*d[k]
		bulge, d[k+1] = s*d[k+1], c*d[k+1]
		rotateRows(&leaf.vectors[Right], k, k+1, c, s)

		c, s, d[k] = givens(x, bulge)
		e[k], d[k+1] = c*e[k]+s*d[k+1], c*d[k+1]-s*e[k]
		if k+1 < end {
			x, bulge = e[k], s*e[k+1]
			e[k+1] *= c
		}
		rotateRows(&leaf.vectors[Left], k, k+1, c, s)
	}
}
