package solve

import (
	"math"
	"reflect"
	"testing"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestSmallGivesWhatSolveGives(t *testing.T) {
	matrices := []matrix.Matrix{
		matrix.NewDense[float64](3, 3, nil),
		matrix.NewDense(2, 2, []uint8{1, 0, 0, 1}),
		matrix.NewDense(3, 2, []float64{1, 2, 2, 4, 3, 6}),
		matrix.NewDense(2, 2, []float64{1, 2, math.Inf(1), 4}),
		matrix.NewDense(2, 2, []float64{1.5e308, 1.5e308, 1.5e308, 0}),
		testkit.Normal[float32](1, 5, 5),
		testkit.Normal[float64](1, 9, 9).Slice(1, 8, 2, 6),
	}
	sides := []int{1, 4, 25, smallSide}
	for _, m := range sides {
		for _, n := range sides {
			matrices = append(matrices, testkit.Normal[float64](2, m, n))
		}
	}
	problems := []Problem{
		{}, {ValuesOnly: true}, {K: 1}, {Left: true}, {Left: true, K: 1}, {Left: true, K: 3, Sign: matrix.SignFirst},
		{Left: true, Share: 0.6}, {Left: true, All: true, RankTol: 0.3}, {Left: true, Full: true, Solver: matrix.SolverDense},
	}
	direct := 0
	for i, a := range matrices {
		for _, p := range problems {
			got, gotErr := Small(t.Context(), a, p)
			if got == nil && gotErr == nil {
				continue
			}
			direct++
			want, wantErr := Solve(t.Context(), dataset.Of(matrix.Block{Values: a}), p)
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotErr, wantErr) {
				t.Errorf("matrix %d, %+v:\ngot  %+v, %v\nwant %+v, %v", i, p, got, gotErr, want, wantErr)
			}
		}
	}
	if cases := len(matrices) * len(problems); direct < cases/2 {
		t.Errorf("only %d of %d cases took the direct way", direct, cases)
	}
}

func TestStandardizeAndSignsAtAnyThreadCount(t *testing.T) {
	all := matrix.Block{Values: testkit.Normal[float64](1, 1500, 301)}
	run := func(threads int) *Spectrum {
		j := newJob(Problem{Center: true, Scale: true, Statistical: true, Full: true, Threads: threads}, dataset.SchemaOf(all.Values))
		a := dataset.Widen(1, all.Values)
		c, err := j.standardize(a, all)
		if err != nil {
			t.Fatal(err)
		}
		return j.finish(&Spectrum{Columns: c, Right: a, Left: a.Clone()})
	}
	if !reflect.DeepEqual(run(1), run(5)) {
		t.Error("1 and 5 threads differ")
	}
}
