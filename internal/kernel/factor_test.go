package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

func guardedNormal(t *testing.T, seed uint64, n int) []float64 {
	x := testkit.Guarded[float64](t, n)
	copy(x, testkit.Normal[float64](seed, 1, n).Data)
	return x
}

func randomStrip(t *testing.T, from, to int) *RowStrip {
	s := &RowStrip{Stride: to + 3, From: from, To: to, V: guardedNormal(t, 1, to), Y: guardedNormal(t, 2, to)}
	s.A = guardedNormal(t, 3, (StripHeight-1)*s.Stride+to)
	s.Right = [2][]float64{guardedNormal(t, 4, to), guardedNormal(t, 5, to)}
	for i := range s.C {
		copy(s.C[i][:], guardedNormal(t, uint64(6+i), StripHeight))
	}
	return s
}

var passes = map[string]func(*Factor, *RowStrip){
	"sweep0":     func(k *Factor, s *RowStrip) { k.Sweep(s, 0) },
	"sweep1":     func(k *Factor, s *RowStrip) { k.Sweep(s, 1) },
	"sweep2":     func(k *Factor, s *RowStrip) { k.Sweep(s, 2) },
	"symmetric0": func(k *Factor, s *RowStrip) { k.SweepSymmetric(s, 0) },
	"symmetric2": func(k *Factor, s *RowStrip) { k.SweepSymmetric(s, 2) },
	"gather":     (*Factor).Gather,
}

func TestStripsMatchThePortableTwin(t *testing.T) {
	for _, table := range Supported()[1:] {
		for name, pass := range passes {
			for _, span := range [][2]int{{0, 8}, {3, 19}, {8, 32}, {5, 205}} {
				got, want := randomStrip(t, span[0], span[1]), randomStrip(t, span[0], span[1])
				pass(&table.Factor, got)
				pass(&portable.table().Factor, want)
				what, tolerance := fmt.Sprint(table.Name, " ", name, span), 16*float64(span[1])*testkit.Eps
				testkit.Near(t, what+" rows", got.A, want.A, tolerance)
				testkit.Near(t, what+" y", got.Y, want.Y, tolerance)
				testkit.Near(t, what+" dots", got.C[Dots][:], want.C[Dots][:], tolerance)
			}
		}
	}
}

func TestQuartetMatchesItsDefinition(t *testing.T) {
	for _, table := range Supported() {
		for _, n := range []int{1, 2, 11, 51} {
			width := table.Factor.QuartetWidth
			factors, z := guardedNormal(t, 1, 2*QuartetSize*n), guardedNormal(t, 2, n*width)
			want := slices.Clone(z)
			for at := range want {
				for j := range QuartetSize {
					for i := range n {
						want[at] -= factors[(QuartetSize+j)*n+at/width] * factors[j*n+i] * z[i*width+at%width]
					}
				}
			}
			table.Factor.Quartet(n, factors, z)
			testkit.Near(t, fmt.Sprint(table.Name, " ", n), z, want, 16*QuartetSize*float64(n)*testkit.Eps)
		}
	}
}

func TestSecularSumsMatchTheirDefinitions(t *testing.T) {
	for n := range 35 {
		d, origins, z, offsets := guardedNormal(t, 0, n), guardedNormal(t, 0, n), guardedNormal(t, 1, n), guardedNormal(t, 2, n)
		for i := range d {
			d[i], origins[i], offsets[i] = float64(i+2), float64(i+2+i%2), offsets[i]/16
		}
		for power := 1.0; power <= 2; power++ {
			root, pole := Root{1, 0.25, power == 2}, Root{1, 0, power == 2}
			quotients, want := make([]float64, n), []float64{0, 0, 0, 1}
			for i := range d {
				quotients[i] = z[i] / (math.Pow(d[i], power) - 1.25)
				want[0] += quotients[i] * z[i]
				want[1] += quotients[i] * quotients[i]
				want[3] *= (math.Pow(origins[i], power) + offsets[i] - 1) / (math.Pow(d[i], power) - 1)
			}
			want[2] = want[1]
			for _, table := range Supported() {
				k, dst := &table.Secular, guardedNormal(t, 3, n)
				value, slope := k.Sums(d, z, root)
				got := []float64{value, slope, k.Quotients(dst, d, z, root), k.Product(d, origins, offsets, pole)}
				what, tolerance := fmt.Sprint(table.Name, " ", n, " ", power), 4*float64(n)*testkit.Eps*slices.Max(want)
				testkit.Near(t, what, got, want, tolerance)
				testkit.Near(t, what+" quotients", dst, quotients, tolerance)
			}
		}
	}
}
