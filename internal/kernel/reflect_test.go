package kernel

import (
	"fmt"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

func TestReflectionsMatchTheirDefinition(t *testing.T) {
	r := Reflector{Tau: 1.25, V1: -0.3, V2: 0.7}
	v := []float64{1, r.V1, r.V2}
	for _, table := range Supported() {
		for n := 1; n < 20; n++ {
			check := func(name string, apply func(Reflector, []float64, int, int), gap, step int) {
				got := guardedNormal(t, 1, 2*gap+(n-1)*step+1)
				want := slices.Clone(got)
				for j := range n {
					for i := range 9 {
						want[j*step+i/3*gap] -= r.Tau * v[i/3] * v[i%3] * got[j*step+i%3*gap]
					}
				}
				apply(r, got, max(gap, step), n)
				testkit.Near(t, fmt.Sprint(table.Name, name, n), got, want, 32*testkit.Eps)
			}
			check(" rows ", table.Reflect.Rows, n+2, 1)
			check(" columns ", table.Reflect.Columns, 1, 5)
		}
	}
}
