package dense

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/solve/dense/householder"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// repeat times work on fresh copies of an m × n matrix.
func repeat(b *testing.B, name string, m, n int, work func(a *dense) error) {
	b.Run(name, func(b *testing.B) {
		source := testkit.Normal[float64](1, m, n)
		a := source.Clone()
		for b.Loop() {
			copy(a.Data, source.Data)
			if err := work(a); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkEigen(b *testing.B) {
	for _, size := range [][2]int{{4, 4}, {6, 6}, {10, 10}, {32, 32}, {200, 200}, {384, 64}, {784, 50}, {1000, 1000}, {2000, 2000}} {
		n, k := size[0], size[1]
		repeat(b, fmt.Sprintf("%d,%d", n, k), n, n, func(a *dense) error {
			_, _, err := Eigen(b.Context(), 0, a, func([]float64) (int, int) { return 0, k })
			return err
		})
	}
}

func BenchmarkSVD(b *testing.B) {
	for _, size := range [][2]int{{4, 4}, {6, 6}, {10, 10}, {32, 32}, {200, 200}, {600, 600}, {1000, 1000}, {2000, 2000}, {100000, 50}, {10000, 500}} {
		repeat(b, fmt.Sprintf("%dx%d", size[0], size[1]), size[0], size[1], func(a *dense) error {
			_, _, _, err := SVD(b.Context(), a, SVDOptions{Left: true, Right: true})
			return err
		})
	}
}

func BenchmarkQR(b *testing.B) {
	for _, size := range [][2]int{{100000, 50}, {2000, 1000}, {10000, 500}, {20000, 700}} {
		repeat(b, fmt.Sprintf("%dx%d", size[0], size[1]), size[0], size[1], func(a *dense) error {
			_, _, err := newPlan(0).reduce.QR(b.Context(), householder.Tall{Stored: a}, false)
			return err
		})
	}
}

func BenchmarkUpdateR(b *testing.B) {
	for _, size := range [][2]int{{8192, 10}, {4096, 100}, {2048, 384}, {2048, 784}, {2048, 2000}} {
		r := matrix.NewDense[float64](size[1], size[1], nil)
		repeat(b, fmt.Sprintf("%dx%d", size[0], size[1]), size[0], size[1], func(a *dense) error {
			UpdateR(0, r, a)
			return nil
		})
	}
}

func BenchmarkGonum(b *testing.B) {
	for _, n := range []int{4, 6, 10, 32, 200} {
		repeat(b, fmt.Sprint("eigen", n), n, n, func(a *dense) error {
			var e mat.EigenSym
			e.Factorize(mat.NewSymDense(n, a.Data), true)
			e.VectorsTo(new(mat.Dense))
			return nil
		})
		repeat(b, fmt.Sprint("svd", n), n, n, func(a *dense) error {
			var s mat.SVD
			s.Factorize(matrix.ToGonum(a), mat.SVDThin)
			s.UTo(new(mat.Dense))
			s.VTo(new(mat.Dense))
			return nil
		})
	}
}
