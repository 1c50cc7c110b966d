package kernel

// Reflector is I - Tau v vᵀ, where v = (1, V1, V2).
type Reflector struct{ Tau, V1, V2 float64 }

// Reflect applies reflectors of order 3, which chase the bulges of the QR algorithm.
type Reflect struct {
	rows, columns func(tau, v1, v2 float64, a []float64, stride, n int)
}

// Rows reflects the first three rows of a, in n columns.
func (k *Reflect) Rows(r Reflector, a []float64, stride, n int) {
	if n > 0 {
		k.rows(r.Tau, r.V1, r.V2, borrow(a[:2*stride+n]), stride, n)
	}
}

// Columns reflects the first three columns of a, in n rows.
func (k *Reflect) Columns(r Reflector, a []float64, stride, n int) {
	if n > 0 {
		k.columns(r.Tau, r.V1, r.V2, borrow(a[:(n-1)*stride+3]), stride, n)
	}
}

func reflectRows(tau, v1, v2 float64, a []float64, stride, n int) {
	x, y, z := a[:n], a[stride:][:n], a[2*stride:][:n]
	for j := range x {
		sum := tau * (x[j] + v1*y[j] + v2*z[j])
		x[j], y[j], z[j] = x[j]-sum, y[j]-sum*v1, z[j]-sum*v2
	}
}

func reflectColumns(tau, v1, v2 float64, a []float64, stride, n int) {
	for i := range n {
		x := (*[3]float64)(a[i*stride:])
		sum := tau * (x[0] + v1*x[1] + v2*x[2])
		x[0], x[1], x[2] = x[0]-sum, x[1]-sum*v1, x[2]-sum*v2
	}
}
