package kernel

const (
	// StripHeight is the number of rows in a strip.
	StripHeight = 4
	// StripBlock divides the number of columns in a strip. It is a cache line.
	StripBlock = 8
	// QuartetSize is the number of reflectors that [Factor.Quartet] applies.
	QuartetSize = 4
)

// Factor holds the passes of the dense factorizations, which fuse updates with
// matrix-vector products.
type Factor struct {
	// The longest reflector, and the most entries of a matrix, for which passes
	// are faster than matrix products.
	Short, Cached int
	// QuartetWidth is the number of vectors that Quartet takes.
	QuartetWidth int

	quartet          func(n int, factors, z []float64)
	sweep, symmetric [3]pass // by the number of updates
	gather           pass
}

type pass func(s *RowStrip)

// RowStrip is StripHeight rows of a matrix and the vectors that act on them.
// Only the columns From to To take part, and To - From is a positive multiple
// of StripBlock. The generator of the assembly repeats its layout.
type RowStrip struct {
	A                []float64 // from column 0 of the first row
	Stride, From, To int
	V, Y             []float64    // indexed by column
	Right            [2][]float64 // likewise
	// C holds a coefficient for each row: C[0] and C[1] go with Right, and
	// then come C[Weights] and C[Dots].
	C [4][StripHeight]float64
}

// The last two rows of RowStrip.C.
const (
	Weights = 2
	Dots    = 3
)

// Sweep subtracts C[u][r] Right[u] from row r, for each u below updates, which
// is at most 2. It then sets C[Dots][r] to the product of row r with V.
func (k *Factor) Sweep(s *RowStrip, updates int) {
	s.check(s.V, updates)
	k.sweep[updates](hide(s))
}

// SweepSymmetric is Sweep, with 0 or 2 updates, for a strip of an upper
// triangle. It also does Gather on the columns past the first StripBlock, which
// stand for their mirror image as well.
func (k *Factor) SweepSymmetric(s *RowStrip, updates int) {
	s.check(s.V, updates)
	_ = s.Y[:s.To]
	k.symmetric[updates](hide(s))
}

// Gather adds C[Weights][r] times row r to Y, for each r.
func (k *Factor) Gather(s *RowStrip) {
	s.check(s.Y, 0)
	k.gather(hide(s))
}

// Quartet sets z = (I - UᵀV) z, where z is n × QuartetWidth, n is positive, and
// factors holds V and then U, each QuartetSize × n.
func (k *Factor) Quartet(n int, factors, z []float64) {
	_, _ = factors[2*QuartetSize*n-1], z[k.QuartetWidth*n-1]
	k.quartet(n, factors, z)
}

// check panics unless the rows, x and the updates all have the strip's columns.
func (s *RowStrip) check(x []float64, updates int) {
	_, _ = s.A[s.From:(StripHeight-1)*s.Stride+s.To], x[s.From:s.To][0]
	for u := range updates {
		_ = s.Right[u][:s.To]
	}
}

func sweepTwin(updates int) pass {
	return func(s *RowStrip) {
		s.update(updates)
		s.dots()
	}
}

func symmetricTwin(updates int) pass {
	return func(s *RowStrip) {
		s.update(updates)
		s.dots()
		s.gather(s.From + StripBlock)
	}
}

func (s *RowStrip) rows(from int) (a0, a1, a2, a3 []float64) {
	n := s.To - from
	return s.A[from:][:n], s.A[s.Stride+from:][:n], s.A[2*s.Stride+from:][:n], s.A[3*s.Stride+from:][:n]
}

func (s *RowStrip) update(updates int) {
	a0, a1, a2, a3 := s.rows(s.From)
	for u := range updates {
		c0, c1, c2, c3 := s.C[u][0], s.C[u][1], s.C[u][2], s.C[u][3]
		for j, x := range s.Right[u][s.From:][:len(a0)] {
			a0[j] -= c0 * x
			a1[j] -= c1 * x
			a2[j] -= c2 * x
			a3[j] -= c3 * x
		}
	}
}

func (s *RowStrip) dots() {
	a0, a1, a2, a3 := s.rows(s.From)
	var d0, d1, d2, d3 float64
	for j, x := range s.V[s.From:][:len(a0)] {
		d0 += a0[j] * x
		d1 += a1[j] * x
		d2 += a2[j] * x
		d3 += a3[j] * x
	}
	s.C[Dots] = [StripHeight]float64{d0, d1, d2, d3}
}

func (s *RowStrip) gather(from int) {
	a0, a1, a2, a3 := s.rows(from)
	w0, w1, w2, w3 := s.C[Weights][0], s.C[Weights][1], s.C[Weights][2], s.C[Weights][3]
	y := s.Y[from:][:len(a0)]
	for j := range y {
		y[j] += w0*a0[j] + w1*a1[j] + w2*a2[j] + w3*a3[j]
	}
}

// quartetTwin takes two vectors.
func quartetTwin(n int, factors, z []float64) {
	rows := func(f []float64) (_, _, _, _ []float64) { return f[:n], f[n:][:n], f[2*n:][:n], f[3*n:][:n] }
	var a0, a1, a2, a3, b0, b1, b2, b3 float64
	v0, v1, v2, v3 := rows(factors)
	for i := range n {
		a, b := z[2*i], z[2*i+1]
		a0, a1, a2, a3 = a0+v0[i]*a, a1+v1[i]*a, a2+v2[i]*a, a3+v3[i]*a
		b0, b1, b2, b3 = b0+v0[i]*b, b1+v1[i]*b, b2+v2[i]*b, b3+v3[i]*b
	}
	u0, u1, u2, u3 := rows(factors[QuartetSize*n:])
	for i := range n {
		z[2*i] -= u0[i]*a0 + u1[i]*a1 + u2[i]*a2 + u3[i]*a3
		z[2*i+1] -= u0[i]*b0 + u1[i]*b1 + u2[i]*b2 + u3[i]*b3
	}
}
