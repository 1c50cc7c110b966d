package kernel

// Dot returns the sum of x[i] y[i] over x.
func (t *Products[F]) Dot(x, y []F) F { return t.dot(borrow(x), borrow(y[:len(x)])) }

// Axpy adds alpha x[i] to y[i] over x.
func (t *Products[F]) Axpy(alpha F, x, y []F) { t.axpy(alpha, borrow(x), borrow(y[:len(x)])) }

// Scale multiplies x by alpha.
func (t *Products[F]) Scale(alpha F, x []F) { t.scale(alpha, borrow(x)) }

// Dot4 returns the products of x with four rows of a.
func (t *Products[F]) Dot4(a []F, stride int, x []F) (s0, s1, s2, s3 F) {
	return t.dot4(borrow(a[:3*stride+len(x)]), stride, borrow(x))
}

// Axpy4 adds to y a multiple of each of four rows of a.
func (t *Products[F]) Axpy4(s0, s1, s2, s3 F, a []F, stride int, y []F) {
	t.axpy4(s0, s1, s2, s3, borrow(a[:3*stride+len(y)]), stride, borrow(y))
}
