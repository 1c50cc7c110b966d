package dense

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// checkSVD computes k vectors on each side, or square matrices of them if k < 0.
func checkSVD(t *testing.T, what string, p plan, a *dense, k int) []float64 {
	t.Helper()
	m, n := a.Dims()
	values, ut, vt, err := p.svd(t.Context(), a.Clone(), SVDOptions{Left: true, Right: true, Full: k < 0, Keep: func([]float64) int { return k }})
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	left, right := k, k
	if k < 0 {
		k, left, right = min(m, n), m, n
	}
	checkDescending(t, what, append(slices.Clone(values), 0), min(m, n)+1)
	checkOrthonormal(t, what+", left", ut, left, m)
	checkOrthonormal(t, what+", right", vt, right, n)
	if k > 0 {
		checkResidual(t, what, a, values[:k], ut, vt, values[0])
		checkResidual(t, what+", transposed", a.Transpose(), values[:k], vt, ut, values[0])
	}
	return values
}

func shapes() [][2]int {
	all := [][2]int{{8, 8}, {9, 7}, {13, 13}, {16, 8}, {17, 11}, {12, 19}, {26, 26}, {24, 33}, {70, 2}, {3, 101}, {40, 16}}
	for m := range 6 {
		for n := range 6 {
			all = append(all, [2]int{m, n})
		}
	}
	if !testing.Short() {
		all = append(all, [2]int{65, 65}, [2]int{56, 48}, [2]int{41, 90}, [2]int{300, 9})
	}
	return all
}

func TestSVDCatalogue(t *testing.T) {
	for _, shape := range shapes() {
		m, n := shape[0], shape[1]
		for name, a := range catalogue(m, n) {
			for planName, p := range plans() {
				what := fmt.Sprintf("%s, %d × %d, %s plan", name, m, n, planName)
				all := checkSVD(t, what, p, a, min(m, n))
				checkSVD(t, what+", top", p, a, min(m, n)/4)
				if m != n {
					checkSVD(t, what+", full", p, a, -1)
				}
				alone, ut, vt, err := p.svd(t.Context(), loose(a), SVDOptions{})
				if err != nil || ut != nil || vt != nil {
					t.Fatalf("%s, values alone: got %v, %v, %v", what, ut, vt, err)
				}
				testkit.Near(t, what+", values alone", alone, all, bound(m, n)*floats.Norm(all, 2))
			}
		}
	}
}

func TestSVDAcrossTheUsualCrossovers(t *testing.T) {
	all := [][2]int{{191, 191}, {193, 192}, {150, 100}, {151, 100}, {1535, 5}, {33, 1537}}
	if !testing.Short() {
		all = append(all, [2]int{520, 530}, [2]int{1100, 130}, [2]int{4200, 65}, [2]int{1500, 1100})
	}
	for _, shape := range all {
		a := testkit.Normal[float64](1, shape[0], shape[1])
		checkSVD(t, fmt.Sprint(shape), newPlan(2), a, min(a.Dims()))
	}
}

func TestOneSideMatchesGonum(t *testing.T) {
	for _, shape := range [][2]int{{30, 27}, {27, 30}, {200, 11}, {11, 200}} {
		for _, left := range []bool{false, true} {
			a := testkit.Normal[float64](5, shape[0], shape[1])
			values, ut, vt, err := SVD(t.Context(), a.Clone(), SVDOptions{Left: left, Right: !left})
			if err != nil || (ut != nil) != left || (vt != nil) == left {
				t.Fatalf("%v: got %v, %v, %v", shape, ut, vt, err)
			}
			testkit.Near(t, fmt.Sprint(shape), values, testkit.SingularValues(t, a), float64(a.Rows+a.Cols)*testkit.Eps*values[0])
			if left {
				a, vt = a.Transpose(), ut
			}
			gram, squares := times(matrix.ToGonum(a).T(), matrix.ToGonum(a)), floats.MulTo(slices.Clone(values), values, values)
			checkOrthonormal(t, fmt.Sprint(shape), vt, len(values), a.Cols)
			checkResidual(t, fmt.Sprint(shape), matrix.FromGonum(gram), squares, vt, vt, squares[0])
		}
	}
}

func TestPublicBidiagonals(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Data(t, "eigen/bidiagonal"), "*.dat"))
	if len(paths) == 0 {
		t.Fatal("no matrices")
	}
	for _, path := range paths {
		name, a := filepath.Base(path), readBidiagonal(t, path)
		n, want := a.Rows, testkit.SingularValues(t, a)
		for planName, p := range plans() {
			if n > 200 && planName != "usual" && testing.Short() {
				continue
			}
			testkit.Near(t, name, checkSVD(t, name, p, a, n), want, bound(n, n)*want[0])
			testkit.Near(t, name+" rotated", checkSVD(t, name+" rotated", p, rotate(a), n), want, bound(n, n)*want[0])
		}
		if published, _ := filepath.Glob(strings.TrimSuffix(path, "dat") + "sv"); len(published) > 0 {
			testkit.Near(t, name+", to five decimals", checkSVD(t, name, newPlan(1), a, 0), readNumbers(t, published[0]), 1e-5)
		}
	}
}
