package dense

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func checkUpper(t *testing.T, what string, r *dense, rows, cols int) {
	t.Helper()
	if r.Rows != rows || r.Cols != cols {
		t.Fatalf("%s: r is %d × %d, want %d × %d", what, r.Rows, r.Cols, rows, cols)
	}
	for i := range rows {
		testkit.Near(t, what+": below the diagonal", r.Row(i)[:i], make([]float64, i), 0)
	}
}

func TestQRCatalogue(t *testing.T) {
	for _, shape := range append(shapes(), [2]int{171, 21}, [2]int{83, 90}) { // long enough for a crew
		m, n := shape[0], shape[1]
		for name, a := range catalogue(m, n) {
			for planName, p := range plans() {
				what := fmt.Sprintf("%s, %d × %d, %s plan", name, m, n, planName)
				q, r := p.qr(loose(a))
				checkUpper(t, what, r, min(m, n), n)
				checkOrthonormal(t, what, q.Transpose(), min(m, n), m)
				if m*n > 0 {
					checkSmall(t, what+": the residual", times(matrix.ToGonum(q), matrix.ToGonum(r)), matrix.ToGonum(a), bound(m, n)*floats.Norm(a.Data, 2))
				}
			}
		}
	}
}

// Each column keeps its own relative accuracy, whatever the scales of the others.
func TestUpdateRKeepsTheGramMatrix(t *testing.T) {
	scales := []float64{1, 1e300, 1e-300, 1e-8, 1e150}
	for _, shape := range append(shapes(), [2]int{7000, 3}, [2]int{1700, 70}) {
		m, n := shape[0], shape[1]
		a := testkit.Normal[float64](2, m, n)
		for i := range m * min(n/3, 1) { // a dependent column
			a.Row(i)[2] = a.At(i, 0) - a.At(i, 1)
		}
		for planName, p := range plans() {
			what := fmt.Sprintf("%d × %d, %s plan", m, n, planName)
			scaled := fill(m, n, func(i, j int) float64 { return a.At(i, j) * scales[j%len(scales)] })
			r := loose(matrix.NewDense[float64](n, n, nil))
			for _, cut := range [][2]int{{0, m / 50}, {m / 50, m / 3}, {m / 3, m}} {
				p.updateR(r, scaled.Slice(cut[0], cut[1], 0, n))
			}
			checkUpper(t, what, r, n, n)
			if m*n > 0 {
				x, y := matrix.ToGonum(fill(n, n, func(i, j int) float64 { return r.At(i, j) / scales[j%len(scales)] })), matrix.ToGonum(a)
				checkSmall(t, what+": the error", times(x.T(), x), times(y.T(), y), bound(n, n)*math.Pow(floats.Norm(a.Data, 2), 2))
			}
		}
	}
}

func TestTranspose(t *testing.T) {
	for _, shape := range [][2]int{{0, 3}, {5, 0}, {9, 7}, {515, 521}, {3001, 99}} {
		a := testkit.Normal[float64](1, shape[0], shape[1])
		testkit.Near(t, fmt.Sprint(shape), Transpose(2, loose(a)).Data, a.Transpose().Data, 0)
	}
}
