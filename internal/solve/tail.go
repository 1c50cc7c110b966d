package solve

import (
	"context"
	"math/rand/v2"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// tailProbes is how many random vectors estimateTail uses: more if the data is
// known to be small.
func tailProbes(stored, cols, k int) int {
	if stored == 0 {
		return 8
	}
	return 8 * max(1, min(64, (1<<24)/(stored+cols*k)))
}

// estimateTail estimates the power sums of the discarded shares, the traces of
// powers of G = P AᵀA P/‖A‖², where P removes the kept vectors. The trace of a
// matrix is the mean of zᵀ G z over vectors z of random signs (Hutchinson, 1989).
// The first sum is known unless subtraction has wiped it out.
func (j job) estimateTail(ctx context.Context, a Operator, s *Spectrum, firstToo bool) error {
	cols, k := j.schema.Cols, len(s.Values)
	probes := tailProbes(a.Stored, cols, k)
	batch := 8 * max(1, (1<<13)/cols)
	// Beside the result: a batch of probes, their images, and the operator's copies of both.
	if err := run.Check(ctx, "estimating what is left out", (statisticsBytes+8*float64(k+4*min(batch, probes)))*float64(cols)); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(j.Seed, 1))
	var traces [3]float64
	for from := 0; from < probes; from += batch {
		width := min(batch, probes-from)
		z, gz, overlap := matrix.NewDense[float64](cols, width, nil), matrix.NewDense[float64](cols, width, nil), matrix.NewDense[float64](k, width, nil)
		for i := range z.Data {
			z.Data[i] = float64(2*random.IntN(2) - 1)
		}
		project := func(x *matrix.Dense[float64]) {
			blas.Gemm(j.Threads, blas.N, blas.N, 1, s.Right, x, 0, overlap)
			blas.Gemm(j.Threads, blas.T, blas.N, -1, s.Right, overlap, 1, x)
		}
		project(z)
		if err := (shares{a}).Mul(ctx, gz, z); err != nil {
			return err
		}
		project(gz)
		traces[0] += blas.Dot(z.Data, gz.Data) / float64(probes)
		if !j.Tail {
			continue
		}
		ggz := z // which is no longer needed
		if err := (shares{a}).Mul(ctx, ggz, gz); err != nil {
			return err
		}
		traces[1] += blas.Dot(gz.Data, gz.Data) / float64(probes)
		traces[2] += blas.Dot(gz.Data, ggz.Data) / float64(probes)
	}
	if firstToo {
		s.Tail[0] = max(traces[0], (s.Next/s.Norm)*(s.Next/s.Norm))
	}
	if j.Tail && traces[0] > 0 {
		// The three estimates err together, so the known one corrects the others.
		correction := s.Tail[0] / traces[0]
		s.Tail[1], s.Tail[2] = correction*traces[1], correction*max(0, traces[2])
	}
	return nil
}
