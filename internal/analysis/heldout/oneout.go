package heldout

import (
	"context"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// mostOneOut bounds the components for which rows are taken out one by one, since
// each row costs their square.
const mostOneOut = 256

// runRows is how many consecutive rows are probed together.
const runRows = 8

// probe is what taking a row out needs to know of it, in units of the data's norm.
type probe struct {
	weight   float64
	squares  []float64 // of its scores
	residual float64
	rescaled float64 // the factor on its squared length under the scale of the other rows
	// The product of its residual and that of the row before it, and the mean of
	// their squares, or zeros if that row was not probed.
	overlap, length float64
}

// poles returns the eigenvalues of the scatter as shares: the first k, and then
// two for all the others, with their parts of a residual.
func (f fit) poles(k int) (poles, parts []float64) {
	s := f.spectrum
	for _, value := range s.Values[:k] {
		poles = append(poles, share(value, s))
	}
	sums, next := solve.PowerSums(s.Values[k:], s.Norm), s.Next
	for i := range sums {
		sums[i] += s.Tail[i]
	}
	if k < len(s.Values) {
		next = s.Values[k]
	}
	top := poles[k-1]
	if next > 0 {
		top = min(top, share(next, s))
	}
	rest, parts := lump(sums, top)
	return append(poles, rest...), parts
}

// sample probes short runs of rows, evenly spread over the data. A small sample is
// only copied now, and measured when its probes are asked for.
func (f fit) sample(ctx context.Context, d *dataset.Set, k int) (func() []probe, error) {
	rows, cols := d.Schema().Rows, d.Schema().Cols
	wanted := max(256, min(2048, 16e6/cols, 4e6/(k*k)))
	step := runRows * max(1, rows/wanted)
	found := make([][]probe, par.Pieces(rows, step))
	basis := sync.OnceValue(func() *blas.Packed[float64] { return blas.Prepack(blas.T, f.spectrum.Right.Slice(0, k, 0, cols)) })
	// The packed basis, and a thread's rows as they are read and as float64.
	each := 2 * 8 * runRows * float64(cols)
	if err := run.Check(ctx, "the held-out residuals", f.spectrum.Bytes()+8*float64(k+runRows)*float64(cols)+each); err != nil {
		return nil, err
	}
	spaces := make([][]float64, run.Workers(ctx, f.Threads, each))
	measure := func(worker int, b matrix.Block, first int) {
		if spaces[worker] == nil {
			spaces[worker] = make([]float64, runRows*cols)
		}
		found[first/step] = f.probe(b.Slice(0, min(runRows, b.Len())), basis(), k, spaces[worker])
	}
	take, copies := measure, []matrix.Block(nil)
	if len(found)*runRows*cols <= min(foldValues, int(run.Buffers(ctx)/8)) {
		copies = make([]matrix.Block, len(found))
		take = func(_ int, b matrix.Block, first int) { copies[first/step] = clone(b.Slice(0, min(runRows, b.Len()))) }
	}
	var err error
	if index := d.Abilities().Index; index != nil {
		err = par.Try(ctx, len(spaces), len(found), func(worker, i int) error {
			b, err := index.ReadRows(i*step, min(rows, i*step+runRows), new([]byte))
			if err == nil {
				take(worker, b, i*step)
			}
			return err
		})
	} else {
		err = d.Each(ctx, dataset.Segments{Threads: len(spaces), Rows: runRows}, func(worker int, b matrix.Block, first int) error {
			if first%step == 0 {
				take(worker, b, first)
			}
			return nil
		}, nil)
	}
	return func() []probe {
		par.Do(len(spaces), len(copies), func(worker, i int) {
			if copies[i].Values != nil {
				measure(worker, copies[i], i*step)
			}
		})
		return slices.Concat(found...)
	}, err
}

// probe measures consecutive rows by the first k components.
func (f fit) probe(b matrix.Block, basis *blas.Packed[float64], k int, space []float64) []probe {
	b, s := usable(b), f.spectrum
	if b.Len() == 0 {
		return nil
	}
	y := matrix.NewDense(b.Len(), len(s.Mean), space[:b.Len()*len(s.Mean)])
	for i := range y.Rows {
		row := y.Row(i)
		b.Values.CopyRow(row, i)
		for j, v := range row {
			row[j] = (v - s.Mean[j]) / (s.Scale[j] * s.Norm)
		}
	}
	scores, probes := matrix.NewDense[float64](y.Rows, k, nil), make([]probe, y.Rows)
	blas.GemmPacked(1, 1, y, basis, 0, scores)
	residual := func(a, b, k int) float64 {
		return blas.Dot(y.Row(a), y.Row(b)) - blas.Dot(scores.Row(a)[:k], scores.Row(b))
	}
	few := min(k, s.Rows/10) // more components would take up all that neighbours share
	for i := range probes {
		p := probe{weight: dataset.Weight(b, i), residual: max(0, residual(i, i, k)), rescaled: 1}
		for _, score := range scores.Row(i) {
			p.squares = append(p.squares, score*score)
		}
		if i > 0 {
			p.overlap, p.length = residual(i-1, i, few), (residual(i-1, i-1, few)+residual(i, i, few))/2
		}
		if f.Scale && f.Center {
			p.rescaled = f.rescale(y.Row(i), p.weight)
		}
		probes[i] = p
	}
	return probes
}

// rescale returns how much a row's squared length grows when the columns are
// scaled without it.
func (f fit) rescale(y []float64, weight float64) float64 {
	s := f.spectrum
	freedom := s.Count - f.DDOF
	own, sum := weight*f.shift(weight)*s.Norm*s.Norm/freedom, 0.0
	for j, v := range y {
		if others := 1 - own*v*v; others > 1e-9 {
			sum += v * v * (1 - weight/freedom) / others
		} else { // the column is then constant, and keeps its units
			sum += v * v * s.Scale[j] * s.Scale[j]
		}
	}
	if sum == 0 {
		return 1
	}
	return sum / blas.Dot(y, y)
}

// shift returns the factor on a row's distance from the mean once it is left out.
func (f fit) shift(weight float64) float64 {
	if !f.Center {
		return 1
	}
	return f.spectrum.Count / (f.spectrum.Count - weight)
}

// byProbes takes each probed row out of the fit.
func (f fit) byProbes(probes []probe, k int) Residuals {
	if len(probes) < 2 {
		return Residuals{Method: None}
	}
	poles, parts := f.poles(k)
	q, weights := matrix.NewDense[float64](len(probes), k, nil), make([]float64, len(probes))
	par.Do(f.Threads, len(probes), func(_, i int) {
		p, squares := probes[i], slices.Clone(probes[i].squares)
		for _, part := range parts {
			squares = append(squares, part*p.residual)
		}
		blas.Scale(p.weight*f.shift(p.weight), squares)
		downdate(q.Row(i), poles, squares)
		if s := f.spectrum; k > 1 && k == s.Rank && k >= s.Rows-1 { // the other rows have one component less
			q.Row(i)[k-1] = q.Row(i)[k-2]
		}
		blas.Scale(p.rescaled*f.shift(p.weight)/p.weight*(f.spectrum.Count-f.DDOF), q.Row(i))
		weights[i] = p.weight
	})
	r := describe(OneOut, q.Transpose(), weights)
	if r.Method == None || f.leansOnNeighbours(probes, r.Mean[k-1], r.Deviation[k-1]) {
		return Residuals{Method: None}
	}
	// A residual is found by subtraction, so a tiny one is lost to rounding.
	if lost := slices.IndexFunc(r.Mean, func(mean float64) bool { return mean < 1e-12 }); lost >= 0 {
		return r.First(lost)
	}
	return r
}

// leansOnNeighbours reports rows that are so like the next that leaving out only
// one hides much of what a new period would show. What leaving it out added to Q
// is counted once more for each row that it is as good as.
func (f fit) leansOnNeighbours(probes []probe, mean, deviation float64) bool {
	var overlap, length, training, count float64
	for _, p := range probes {
		overlap, length = overlap+p.overlap, length+p.length
		training, count = training+p.weight*p.residual, count+p.weight
	}
	correlation, added := overlap/length, mean-training/count*(f.spectrum.Count-f.DDOF)
	return correlation > 0 && added*2*correlation/(1-correlation) > deviation/3
}

// bySpectrum takes out the average row, whose squared scores are the variances.
func (f fit) bySpectrum() Residuals {
	s := f.spectrum
	poles, parts := f.poles(f.k)
	squares := slices.Clone(poles[:f.k])
	for _, part := range parts {
		squares = append(squares, part*(s.Tail[0]+solve.PowerSums(s.Values[f.k:], s.Norm)[0]))
	}
	if s.Rest != nil {
		poles = poles[:f.k]
		for _, value := range slices.Concat(s.Values[f.k:], s.Rest) {
			poles = append(poles, share(value, s))
		}
		squares = slices.Clone(poles)
	}
	n, mean := f.independent(), make([]float64, f.k)
	blas.Scale(1/n, squares)
	downdate(mean, poles, squares)
	blas.Scale(n, mean)
	return Residuals{Method: Spectrum, Mean: mean}
}

// share returns the part of the variance that goes with a singular value.
func share(value float64, s *solve.Spectrum) float64 { return (value / s.Norm) * (value / s.Norm) }
