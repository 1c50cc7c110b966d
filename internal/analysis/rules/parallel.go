package rules

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// A component must beat all but the top 5 of 99 simulations, which is a test at
// the 5% level.
const simulations, beaten = 99, 95

// Parallel is Horn's parallel analysis (1965): it keeps the leading components
// whose variances exceed the 95th percentile of those of independent normal
// columns with the same variances and number of rows.
func Parallel(ctx context.Context, s Spectrum, seed uint64, threads int) (int, error) {
	size := len(s.Variances)
	need := 8*float64(size)*float64(len(s.Columns)) + dense.EigenMemory(size, 0)
	if err := run.Check(ctx, "parallel analysis", need); err != nil {
		return 0, err
	}
	threads = min(par.Threads(threads), int(float64(run.Free(ctx))/max(need, 1)))
	noise := make([][]float64, simulations)
	err := par.Try(ctx, threads, simulations, func(_, i int) (err error) {
		factor := noiseFactor(s, rand.New(rand.NewPCG(seed, uint64(i))))
		gram := matrix.NewDense[float64](size, size, nil)
		blas.Syrk(1, blas.N, 1, factor, 0, gram)
		noise[i], _, err = dense.Eigen(ctx, 1, gram, func([]float64) (int, int) { return 0, 0 })
		return err
	})
	if err != nil {
		return 0, err
	}
	rivals := make([]float64, simulations)
	for k, variance := range s.Variances[:s.Rank] {
		for i := range rivals {
			rivals[i] = noise[i][k]
		}
		if slices.Sort(rivals); variance <= rivals[beaten-1] {
			return k, nil
		}
	}
	return s.Rank, nil
}

// noiseFactor returns F with FᵀF distributed as the covariance of the noise.
// The R factor of a normal matrix has normal entries above a diagonal of χ
// variables (Bartlett, 1933), so the cost does not grow with the rows.
func noiseFactor(s Spectrum, random *rand.Rand) *matrix.Dense[float64] {
	f := matrix.NewDense[float64](len(s.Variances), len(s.Columns), nil)
	squares := make([]float64, f.Cols)
	for i := range f.Rows {
		row := f.Row(i)
		row[i] = math.Sqrt(distuv.ChiSquared{K: float64(s.Freedom - i), Src: random}.Rand())
		for j := i + 1; j < len(row); j++ {
			row[j] = random.NormFloat64()
		}
		for j, v := range row {
			squares[j] += v * v
		}
	}
	factors := squares
	for j, variance := range s.Columns {
		if !s.Scaled {
			squares[j] = float64(s.Freedom)
		}
		factors[j] = math.Sqrt(variance / squares[j])
	}
	for i := range f.Rows {
		row := f.Row(i)
		for j, factor := range factors {
			row[j] *= factor
		}
	}
	return f
}
