package solve

import (
	"context"
	"math/rand/v2"

	"github.com/eckart-go/eckart/internal/blas"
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
	cols := j.schema.Cols
	probes := tailProbes(a.Stored, cols, len(s.Values))
	random := rand.New(rand.NewPCG(j.Seed, 1))
	z, overlap := matrix.NewDense[float64](cols, probes, nil), matrix.NewDense[float64](len(s.Values), probes, nil)
	for i := range z.Data {
		z.Data[i] = float64(2*random.IntN(2) - 1)
	}
	project := func(x *matrix.Dense[float64]) {
		blas.Gemm(j.Threads, blas.N, blas.N, 1, s.Right, x, 0, overlap)
		blas.Gemm(j.Threads, blas.T, blas.N, -1, s.Right, overlap, 1, x)
	}
	project(z)
	gz := matrix.NewDense[float64](cols, probes, nil)
	if err := (shares{a}).Mul(ctx, gz, z); err != nil {
		return err
	}
	project(gz)
	mean := func(x, y *matrix.Dense[float64]) float64 { return max(0, blas.Dot(x.Data, y.Data)/float64(probes)) }
	first := mean(z, gz)
	if firstToo {
		s.Tail[0] = max(first, (s.Next/s.Norm)*(s.Next/s.Norm))
	}
	if !j.Tail || first == 0 {
		return nil
	}
	ggz := z // which is no longer needed
	err := shares{a}.Mul(ctx, ggz, gz)
	// The three estimates err together, so the known one corrects the others.
	correction := s.Tail[0] / first
	s.Tail[1], s.Tail[2] = correction*mean(gz, gz), correction*mean(gz, ggz)
	return err
}
