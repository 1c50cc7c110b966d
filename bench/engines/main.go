// Command engines times PCA with each engine on random shapes and spectra, to show
// how far the automatic choice is from the best one. The costs behind that choice
// were fitted to the cases of seed 1, so any other seed is a fair score.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

var engines = []matrix.Solver{matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov, matrix.SolverDense}

func main() {
	seed, cases := flag.Uint64("seed", 2, "of the cases"), flag.Uint64("cases", 60, "how many to draw")
	threads := flag.Int("threads", 0, "0 for all")
	flag.Parse()
	fmt.Printf("%7s %7s %7s %8s %8s %4s  %-10s %8s %10s %8s %8s %8s %9s\n",
		"rows", "columns", "stored", "type", "spectrum", "k", "auto", "ms", "covariance", "qr", "krylov", "dense", "auto/best")
	var ratios []float64
	for i := range *cases {
		random := rand.New(rand.NewPCG(*seed, i))
		p := draw(random)
		x, opts := p.data(random), p.opts
		opts.Threads, opts.Memory, opts.NoHeldOut = *threads, 2e9, true
		chosen, auto := fastest(x, opts, time.Hour)
		fmt.Printf("%v  %-10s %8.1f  ", p, chosen, auto)
		best := auto
		for _, opts.Solver = range engines {
			ms := math.Inf(1)
			// Auto may have tried another engine first, so its own is timed again. One that is slower need not finish.
			if onePass := opts.Solver == matrix.SolverCovariance || opts.Solver == matrix.SolverQR; !onePass || p.cols <= min(4*p.rows, 5000) {
				_, ms = fastest(x, opts, time.Duration(1.2e6*best))
			}
			best = min(best, ms)
			fmt.Printf(" %8.1f", ms)
		}
		fmt.Printf(" %9.2f\n", auto/best)
		ratios = append(ratios, auto/best)
	}
	slices.Sort(ratios)
	within := func(limit float64) int { n, _ := slices.BinarySearch(ratios, limit); return n }
	fmt.Printf("of %d cases, auto is within 1.2 times the best engine on %d and within 1.5 on %d; the worst is %.2f\n",
		len(ratios), within(1.2), within(1.5), ratios[len(ratios)-1])
}

// fastest returns the engine and the least milliseconds of up to ten fits, or
// infinity if none ends within the limit.
func fastest(x matrix.Matrix, opts pca.Options, limit time.Duration) (solver matrix.Solver, ms float64) {
	ms = math.Inf(1)
	for round, begun := 0, time.Now(); round < 10 && time.Since(begun) < 150*time.Millisecond; round++ {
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
