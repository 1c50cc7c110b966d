package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// spectrum gives the relative size of singular value i, from 1.
type spectrum struct {
	name string
	size func(i float64) float64
}

var spectra = []spectrum{
	{"flat", func(float64) float64 { return 1 }},
	{"i^-1/4", func(i float64) float64 { return math.Pow(i, -0.25) }},
	{"i^-1/2", func(i float64) float64 { return math.Pow(i, -0.5) }},
	{"i^-1", func(i float64) float64 { return 1 / i }},
	{"0.9^i", func(i float64) float64 { return max(math.Pow(0.9, i), 1e-4) }},
	{"spikes", func(i float64) float64 { return max(1-i/12, 0.02) }},
}

// problem is one random case.
type problem struct {
	rows, cols int
	every      int // one entry in so many is stored
	single     bool
	spectrum
	opts pca.Options
}

// draw returns a case whose sides, density and k are uniform in their logarithms,
// and which takes from some milliseconds to about a second.
func draw(random *rand.Rand) problem {
	between := func(least, most float64) int { return int(least * math.Pow(most/least, random.Float64())) }
	for {
		p := problem{rows: between(100, 3e5), cols: between(20, 5e4), every: 1, single: random.IntN(4) == 0, spectrum: spectra[random.IntN(len(spectra))]}
		if random.IntN(3) == 0 {
			p.every = between(10, 300)
		}
		short := min(p.rows, p.cols)
		if p.opts.K = between(2, 300); random.IntN(5) == 0 {
			p.opts.K, p.opts.Variance = 0, 0.5+0.45*random.Float64()
		}
		stored := p.rows * p.cols / p.every
		if stored > 2e5 && stored < 2e7 && p.cols > 4*p.every && p.opts.K < short && (short < 2000 || p.opts.K > 0 && p.opts.K < 100) {
			return p
		}
	}
}

func (p problem) String() string {
	kind, wanted := "float64", fmt.Sprint(p.opts.K)
	if p.single {
		kind = "float32"
	}
	if p.opts.K == 0 {
		wanted = fmt.Sprintf("%.0f%%", 100*p.opts.Variance)
	}
	return fmt.Sprintf("%7d %7d %6.1f%% %8s %8s %4s", p.rows, p.cols, 100/float64(p.every), kind, p.name, wanted)
}

func (p problem) data(random *rand.Rand) matrix.Matrix {
	if p.single {
		return fill[float32](p, random)
	}
	return fill[float64](p, random)
}

// fill makes dense data as a product of normal factors, plus noise in place of
// the values after the 400th. The columns of sparse data have the values' sizes.
func fill[F matrix.Float](p problem, random *rand.Rand) matrix.Matrix {
	if p.every > 1 {
		x := &matrix.CSR[F]{Rows: p.rows, Cols: p.cols, Offsets: []int{0}}
		order := random.Perm(p.cols)
		for range p.rows {
			for j := random.IntN(p.every); j < p.cols; j += 1 + random.IntN(2*p.every-1) {
				x.Indices, x.Values = append(x.Indices, int32(j)), append(x.Values, F(random.NormFloat64()*p.size(float64(order[j]+1))))
			}
			x.Offsets = append(x.Offsets, len(x.Values))
		}
		return x
	}
	normal := func(rows, cols int) *matrix.Dense[F] {
		d := matrix.NewDense[F](rows, cols, nil)
		for i := range d.Data {
			d.Data[i] = F(random.NormFloat64())
		}
		return d
	}
	short := min(p.rows, p.cols)
	rank := min(400, short)
	x, right := normal(p.rows, p.cols), normal(rank, p.cols)
	for i := range rank {
		blas.Scale(F(p.size(float64(i+1))/math.Sqrt(float64(short))), right.Row(i))
	}
	blas.Gemm(0, blas.N, blas.N, 1, normal(p.rows, rank), right, F(p.size(float64(rank))/2), x)
	return x
}
