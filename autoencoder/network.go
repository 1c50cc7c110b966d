package autoencoder

import (
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// network is a stack of layers from a standardized row to its code and back.
// Layer l maps a to [a 1] layers[l], so a layer's last row is its bias, and the
// matrix products do the bias and its gradient too.
type network[F matrix.Float] struct {
	widths     []int
	activation Activation
	values     []F // every layer's, end to end
	layers     []*matrix.Dense[F]
}

// mirror returns the widths of a network from its input to its output.
func mirror(cols int, hidden []int, k int) []int {
	encoder := append([]int{cols}, hidden...)
	widths := slices.Concat(encoder, []int{k}, encoder)
	slices.Reverse(widths[len(encoder)+1:])
	return widths
}

// parameters returns the number of weights and biases, as a float so that it
// cannot overflow.
func parameters(widths []int) (count float64) {
	for l, out := range widths[1:] {
		count += (float64(widths[l]) + 1) * float64(out)
	}
	return count
}

func newNetwork[F matrix.Float](widths []int, activation Activation) *network[F] {
	n := &network[F]{widths: widths, activation: activation, values: kernel.Grow[F](nil, int(parameters(widths)))}
	rest := n.values
	for l, out := range widths[1:] {
		size := (widths[l] + 1) * out
		n.layers, rest = append(n.layers, matrix.NewDense(widths[l]+1, out, rest[:size])), rest[size:]
	}
	return n
}

// convert returns a copy of a network in another precision.
func convert[To, From matrix.Float](from *network[From]) *network[To] {
	n := newNetwork[To](from.widths, from.activation)
	for i, v := range from.values {
		n.values[i] = To(v)
	}
	return n
}

// code returns the level of the code: the number of layers in the encoder.
func (n *network[F]) code() int { return len(n.layers) / 2 }

// hidden reports whether the activation acts at a level.
func (n *network[F]) hidden(level int) bool { return level%n.code() != 0 }

// weights returns layer l without its bias.
func (n *network[F]) weights(l int) *matrix.Dense[F] {
	return n.layers[l].Slice(0, n.widths[l], 0, n.widths[l+1])
}

// pass holds a batch on its way through a network.
type pass[F matrix.Float] struct {
	net     *network[F]
	threads int
	rows    int                // in the present batch
	levels  []*matrix.Dense[F] // the values at each level, and then a column of ones
	slopes  []*matrix.Dense[F] // the activation's derivative, if the values do not tell it
	deltas  []*matrix.Dense[F] // the gradient at each level, once backward needs it
	scratch [][]float64        // a row for each worker
}

func newPass[F matrix.Float](net *network[F], most, threads int) *pass[F] {
	p := &pass[F]{net: net, threads: threads, slopes: make([]*matrix.Dense[F], len(net.widths))}
	p.scratch = make([][]float64, par.Threads(threads))
	for level, width := range net.widths {
		values := aligned[F](most, width+1)
		for i := range most {
			values.Row(i)[width] = 1
		}
		p.levels = append(p.levels, values)
		if net.hidden(level) && net.activation != ReLU {
			p.slopes[level] = aligned[F](most, width)
		}
	}
	return p
}

// aligned returns a matrix of zeros whose rows start on cache lines.
func aligned[F matrix.Float](rows, cols int) *matrix.Dense[F] {
	stride := kernel.RoundUp(cols, 16)
	return &matrix.Dense[F]{Rows: rows, Cols: cols, Stride: stride, Data: kernel.Grow[F](nil, rows*stride)}
}

// at returns the batch's values at a level, and withOnes the input of its layer.
func (p *pass[F]) at(level int) *matrix.Dense[F] {
	return p.levels[level].Slice(0, p.rows, 0, p.net.widths[level])
}

func (p *pass[F]) withOnes(level int) *matrix.Dense[F] {
	return p.levels[level].Slice(0, p.rows, 0, p.net.widths[level]+1)
}

// eachRow calls work for every row of the batch, which has this width.
func (p *pass[F]) eachRow(width int, work func(worker, i int)) {
	step := max(1, 1<<13/width)
	par.Do(p.threads, par.Pieces(p.rows, step), func(worker, task int) {
		for i := task * step; i < min((task+1)*step, p.rows); i++ {
			work(worker, i)
		}
	})
}

// rowSource tells where row i of a batch is.
type rowSource func(i int) (m matrix.Matrix, row int)

// load starts a batch of n rows.
func (p *pass[F]) load(n int, source rowSource, s *standardizer) {
	p.rows = n
	x := p.at(0)
	p.eachRow(x.Cols, func(worker, i int) {
		m, row := source(i)
		standardize(s, x.Row(i), m, row, &p.scratch[worker])
	})
}

// forward carries the batch from one level to a later one.
func (p *pass[F]) forward(from, to int) {
	for l := from; l < to; l++ {
		out := p.at(l + 1)
		blas.Gemm(p.threads, blas.N, blas.N, 1, p.withOnes(l), p.net.layers[l], 0, out)
		p.activate(l + 1)
	}
}

func (p *pass[F]) activate(level int) {
	if !p.net.hidden(level) {
		return
	}
	values, slopes := p.at(level), p.slopes[level]
	p.eachRow(values.Cols, func(_, i int) {
		if slopes == nil {
			kernel.Rectify(values.Row(i))
		} else {
			bend(p.net.activation, values.Row(i), slopes.Row(i))
		}
	})
}

// reconstruct carries the batch through the network and takes the input off the
// output. It returns these residuals and the sum of their squares.
func (p *pass[F]) reconstruct() (residuals *matrix.Dense[F], squares float64) {
	last := len(p.net.layers)
	p.forward(0, last)
	x, residuals, sums := p.at(0), p.at(last), make([]F, p.rows)
	p.eachRow(x.Cols, func(_, i int) {
		r := residuals.Row(i)
		blas.Axpy(-1, x.Row(i), r)
		sums[i] = blas.Dot(r, r)
	})
	for _, sum := range sums {
		squares += float64(sum)
	}
	return residuals, squares
}

// backward follows reconstruct. It sets gradient to that of the squared
// residuals' sum over twice the number of rows.
func (p *pass[F]) backward(gradient *network[F]) {
	last := len(p.net.layers)
	for level := len(p.deltas); level < last-1; level++ {
		p.deltas = append(p.deltas, aligned[F](p.levels[0].Rows, p.net.widths[level+1]))
	}
	delta := p.at(last)
	for l := last - 1; ; l-- {
		blas.Gemm(p.threads, blas.T, blas.N, 1/F(p.rows), p.withOnes(l), delta, 0, gradient.layers[l])
		if l == 0 {
			return
		}
		values, slopes, earlier := p.at(l), p.slopes[l], p.deltas[l-1].Slice(0, p.rows, 0, p.net.widths[l])
		blas.Gemm(p.threads, blas.N, blas.T, 1, delta, p.net.weights(l), 0, earlier)
		if delta = earlier; !p.net.hidden(l) {
			continue
		}
		p.eachRow(earlier.Cols, func(_, i int) {
			row := earlier.Row(i)
			if slopes == nil {
				gate(row, values.Row(i))
				return
			}
			for j, slope := range slopes.Row(i) {
				row[j] *= slope
			}
		})
	}
}
