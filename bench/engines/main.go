// Command engines times PCA with each engine over a range of shapes, to show
// how far the automatic choice is from the best one.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"time"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

var engines = []matrix.Solver{matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov, matrix.SolverDense}

// shapes lists rows, columns, and one in how many entries is stored.
var shapes = [][3]int{
	{1_000_003, 10, 1}, {200_003, 101, 1}, {50_021, 401, 1}, {30_011, 1009, 1}, {20_011, 2003, 1}, {8009, 4001, 1},
	{307, 301, 1}, {1013, 1009, 1}, {3001, 1499, 1}, {101, 4001, 1}, {101, 20_011, 1}, {203, 50_021, 1}, {401, 20_011, 1}, {1009, 4001, 1},
	{100_003, 101, 10}, {50_021, 1009, 20},
}

func main() {
	fmt.Printf("%8s %7s %7s %4s  %-10s %8s %10s %8s %8s %8s %9s\n", "rows", "columns", "stored", "k", "auto", "ms", "covariance", "qr", "krylov", "dense", "auto/best")
	worst := 0.0
	for _, shape := range shapes {
		x := decay(shape[0], shape[1], shape[2])
		for _, k := range []int{2, 9, 50, 300} {
			if k >= min(shape[0], shape[1]) {
				continue
			}
			chosen, auto := fastest(x, pca.Options{K: k}, time.Hour)
			fmt.Printf("%8d %7d %6d%% %4d  %-10s %8.1f  ", shape[0], shape[1], 100/shape[2], k, chosen, auto)
			best := auto
			for _, solver := range engines {
				ms := auto
				if solver != chosen { // an engine that is slower than auto need not finish
					_, ms = fastest(x, pca.Options{K: k, Solver: solver, Memory: 2e9}, time.Duration(1.2e6*auto))
				}
				best = min(best, ms)
				fmt.Printf(" %8.1f", ms)
			}
			fmt.Printf(" %9.2f\n", auto/best)
			worst = max(worst, auto/best)
		}
	}
	fmt.Printf("auto is at most %.2f times slower than the best engine\n", worst)
}

// fastest returns the engine and the least milliseconds of up to three fits, or
// infinity if none ends within the limit.
func fastest(x matrix.Matrix, opts pca.Options, limit time.Duration) (solver matrix.Solver, ms float64) {
	ms = math.Inf(1)
	for round, begun := 0, time.Now(); round < 3 && time.Since(begun) < 400*time.Millisecond; round++ {
		ctx, cancel := context.WithTimeout(context.Background(), limit)
		start := time.Now()
		model, err := pca.Fit(ctx, x, opts)
		cancel()
		if _, tooLarge := errors.AsType[*matrix.MemoryError](err); tooLarge || errors.Is(err, context.DeadlineExceeded) {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		solver, ms = model.Solver(), min(ms, 1e3*time.Since(start).Seconds())
	}
	return solver, ms
}

// decay returns data whose singular values fall as the root of their rank. If
// sparse, it has one entry in every so many, and its columns' sizes fall so.
func decay(rows, cols, every int) matrix.Matrix {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	if every > 1 {
		x := &matrix.CSR[float64]{Rows: rows, Cols: cols, Offsets: []int{0}}
		for range rows {
			for j := random.IntN(every); j < cols; j += 1 + random.IntN(2*every-1) {
				x.Indices, x.Values = append(x.Indices, int32(j)), append(x.Values, random.NormFloat64()/math.Sqrt(float64(j+1)))
			}
			x.Offsets = append(x.Offsets, len(x.Values))
		}
		return x
	}
	normal := func(rows, cols int) *matrix.Dense[float64] {
		d := matrix.NewDense[float64](rows, cols, nil)
		for i := range d.Data {
			d.Data[i] = random.NormFloat64()
		}
		return d
	}
	rank := min(1000, rows, cols)
	x, right := normal(rows, cols), normal(rank, cols)
	for i := range rank {
		blas.Scale(1/math.Sqrt(float64(i+1)), right.Row(i))
	}
	blas.Gemm(0, blas.N, blas.N, 1, normal(rows, rank), right, 0.001, x)
	return x
}
