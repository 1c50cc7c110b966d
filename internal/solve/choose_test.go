package solve

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func TestChoose(t *testing.T) {
	const covariance, qr, krylov, dense = matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov, matrix.SolverDense
	type solvers = []matrix.Solver
	for name, c := range map[string]struct {
		situation
		pipe     bool
		tooLarge solvers
		want     matrix.Solver
	}{
		"tall":                       {situation: situation{rows: 70_000, cols: 784, k: 50}, want: covariance},
		"tall, of unknown length":    {situation: situation{cols: 100, k: 10}, want: covariance},
		"tall, from a pipe":          {situation: situation{cols: 100, k: 10}, pipe: true, want: qr},
		"tall and ill-conditioned":   {situation: situation{rows: 70_000, cols: 200, tried: solvers{covariance}}, want: qr},
		"tall, every value stably":   {situation: situation{rows: 70_000, cols: 200, stable: true}, want: qr},
		"the same, with U":           {situation: situation{rows: 70_000, cols: 200, stable: true, left: true}, want: dense},
		"many columns, few vectors":  {situation: situation{rows: 100_000, cols: 8000, k: 5}, want: krylov},
		"the same, beyond memory":    {situation: situation{rows: 100_000, cols: 8000, k: 300, onDisk: true}, tooLarge: solvers{dense}, want: covariance},
		"a file, few vectors":        {situation: situation{rows: 100_000, cols: 1024, k: 2}, want: covariance},
		"the same, in memory":        {situation: situation{rows: 100_000, cols: 1024, k: 2, inMemory: true}, want: krylov},
		"square":                     {situation: situation{rows: 10_000, cols: 10_000, k: 50}, want: krylov},
		"wide":                       {situation: situation{rows: 2000, cols: 50_000, k: 20}, want: krylov},
		"wide, beyond memory":        {situation: situation{rows: 2000, cols: 500_000, share: true, onDisk: true}, tooLarge: solvers{dense}, want: krylov},
		"few long rows, few vectors": {situation: situation{rows: 200, cols: 50_000, k: 9}, want: krylov},
		"few long rows, most values": {situation: situation{rows: 400, cols: 20_000, k: 300}, want: dense},
		"small and wide, for PCA":    {situation: situation{rows: 100, cols: 4000, k: 2, tail: true}, want: dense},
		"wide, every value":          {situation: situation{rows: 64, cols: 6830}, want: dense},
		"sparse":                     {situation: situation{rows: 200_000, cols: 50_000, stored: 1e7, sparse: true, k: 50}, want: krylov},
		"chosen genes":               {situation: situation{rows: 100_000, cols: 2000, stored: 1e7, sparse: true, k: 50}, want: covariance},
		"the same, of few cells":     {situation: situation{rows: 3000, cols: 2000, stored: 3e5, sparse: true, k: 10}, want: krylov},
		"sparse, beyond memory":      {situation: situation{rows: 1e7, cols: 50_000, stored: 5e8, sparse: true, k: 50, onDisk: true}, tooLarge: solvers{covariance, qr}, want: krylov},
		"sparse and wide, all of it": {situation: situation{rows: 40, cols: 5000, stored: 1000, sparse: true, k: 40}, want: krylov},
		"nothing left":               {situation: situation{rows: 10, cols: 5000, stored: 10, sparse: true, k: 2, tried: solvers{krylov}}, want: matrix.SolverAuto},
	} {
		if !c.sparse {
			c.stored = c.rows * c.cols
		}
		c.rewinds, c.fits = !c.pipe, func(s matrix.Solver) bool { return !slices.Contains(c.tooLarge, s) }
		if got := choose(c.situation); got != c.want {
			t.Errorf("%s: chose %q, want %q", name, got, c.want)
		}
	}
}

func TestAShareOfFewLongRowsIsTried(t *testing.T) {
	for _, onDisk := range []bool{false, true} {
		s := situation{rows: 250, cols: 40_000, stored: 250 * 40_000, share: true, tail: true, rewinds: true, onDisk: onDisk}
		s.fits = func(matrix.Solver) bool { return true }
		if k, other := s.breakEven(); (k == 0) != onDisk || other != matrix.SolverDense {
			t.Errorf("on disk %v: tries %d values before %q", onDisk, k, other)
		}
	}
}

// Values that hardly fall need most of them for a share, which is no job for the
// Krylov engine; values that fall fast need few.
func TestAShareChangesEngineAsItGrows(t *testing.T) {
	for want, power := range map[matrix.Solver]float64{matrix.SolverCovariance: 0, matrix.SolverKrylov: 1} {
		const rows, cols, every = 3000, 1000, 80
		random := rand.New(rand.NewPCG(1, 2))
		x := &matrix.CSR[float64]{Rows: rows, Cols: cols, Offsets: []int{0}}
		for range rows {
			for j := random.IntN(every); j < cols; j += 1 + random.IntN(2*every) {
				x.Indices, x.Values = append(x.Indices, int32(j)), append(x.Values, random.NormFloat64()/math.Pow(float64(j+1), power))
			}
			x.Offsets = append(x.Offsets, len(x.Values))
		}
		p := Problem{Share: 0.9, ShareOption: "Energy"}
		j, d := open(x, p)
		if k, _ := j.situation(t.Context(), d).breakEven(); k == 0 {
			t.Fatal("the Krylov engine is not tried")
		}
		s, err := Solve(t.Context(), d, p)
		if err != nil || s.Solver != want || len(s.Remarks) > 0 || 1-s.Tail[0] < p.Share {
			t.Errorf("want a share of %g from %s, got %+v and %v", p.Share, want, s, err)
		}
	}
}
