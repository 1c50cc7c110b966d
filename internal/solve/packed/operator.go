package packed

import (
	"context"
	"math/bits"
	"runtime"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Columns says which columns of a source make up an operator, and what their calls
// stand for: the copies of the counted allele, less Mean, times Factor. A missing
// call stands for 0.
type Columns struct {
	From         []int
	Mean, Factor []float64
}

// Operator is the matrix of some [Columns]. Only one product may run at a time.
type Operator struct {
	source  Source
	columns Columns
	threads int
	held    []uint64 // the bands, one after another, or nil
	gaps    []int32  // for each row; nil before the first pass

	double space[float64]
	single space[float32]
}

// New returns the operator that reads its source for each product.
func New(source Source, columns Columns, threads int) *Operator {
	return &Operator{source: source, columns: columns, threads: par.Threads(threads)}
}

func (o *Operator) bands() int { return par.Pieces(len(o.columns.From), band) }

// Hold reads the calls into memory if that leaves spare bytes free, and reports whether it did.
func (o *Operator) Hold(ctx context.Context, spare float64) (bool, error) {
	size := float64(o.bands()) * o.source.bandBytes()
	if size+spare > float64(run.Free(ctx)) {
		return false, nil
	}
	if err := run.Take(ctx, "the genotypes", size); err != nil {
		return false, err
	}
	n, readers := o.source.Rows, make([]reader, run.Workers(ctx, o.threads, 2*o.source.bandBytes()))
	held := scratch.Make[uint64](o.bands() * n)
	err := par.Try(ctx, len(readers), o.bands(), func(worker, b int) error { return readers[worker].read(o, held[b*n:][:n], b) })
	o.held = held
	o.addGaps(readers)
	return true, err
}

// Release gives up the calls that are held. If they are many they are collected at
// once, as the heap would otherwise grow to twice their size first.
func (o *Operator) Release() {
	const many = 4 << 20 // words
	large := len(o.held) > many
	if o.held = nil; large {
		runtime.GC()
	}
}

// reader is what one thread needs to fetch bands.
type reader struct {
	buffer []byte
	words  []uint64
	gaps   []int32
}

// band returns the words of band b, which are valid until the next call.
func (r *reader) band(o *Operator, b int) ([]uint64, error) {
	n := o.source.Rows
	if o.held != nil {
		return o.held[b*n:][:n], nil
	}
	if r.words == nil {
		r.words = make([]uint64, n)
	}
	return r.words, r.read(o, r.words, b)
}

func (r *reader) read(o *Operator, words []uint64, b int) error {
	if r.buffer == nil {
		r.buffer, r.gaps = make([]byte, band*o.source.stride()+8), make([]int32, len(words))
	}
	from := o.columns.From[b*band:]
	err := o.source.readBand(words, from[:min(band, len(from))], r.buffer)
	if o.gaps == nil {
		for i, word := range words {
			r.gaps[i] += int32(bits.OnesCount64(word &^ (word >> 1) & lowBits))
		}
	}
	return err
}

// addGaps ends a pass.
func (o *Operator) addGaps(readers []reader) {
	if o.gaps != nil {
		return
	}
	o.gaps = make([]int32, o.source.Rows)
	for _, r := range readers {
		for i, count := range r.gaps {
			o.gaps[i] += count
		}
	}
}

// Gaps returns the number of missing calls in each row. It is nil before the first product.
func (o *Operator) Gaps() []int32 { return o.gaps }

// Dims returns the number of rows and of columns.
func (o *Operator) Dims() (rows, cols int) { return o.source.Rows, len(o.columns.From) }

// Apply is [sweep.Operator.Apply].
func (o *Operator) Apply(ctx context.Context, p sweep.Product, dst, x *matrix.Dense[float64]) error {
	return o.double.apply(ctx, o, p, dst, x)
}

// Mul sets dst = A x.
func (o *Operator) Mul(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	return o.inColumns(ctx, sweep.Forward, dst, x)
}

// MulT sets dst = Aᵀx.
func (o *Operator) MulT(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	return o.inColumns(ctx, sweep.Backward, dst, x)
}

func (o *Operator) inColumns(ctx context.Context, p sweep.Product, dst, x *matrix.Dense[float64]) error {
	out := matrix.NewDense[float64](dst.Cols, dst.Rows, nil)
	err := o.Apply(ctx, p, out, x.Transpose())
	sweep.Transpose(o.threads, dst, out)
	return err
}

// Stored returns how many entries of a sparse matrix would take as long to multiply.
func (o *Operator) Stored() int { return 2 * o.bands() * o.source.Rows }

// Workspace returns the bytes that a product with width vectors takes on one thread.
func (o *Operator) Workspace(width int) float64 {
	rows, cols := o.Dims()
	// The vectors as lines, their total and a part of that, in both precisions; and the middle of a Gram product.
	need := (20+16+8)*float64(width)*float64(rows) + 3*o.source.bandBytes() + 8*float64(kernel.TablesLen[float64]())
	return need + statisticsBytes*float64(cols)
}

// statisticsBytes is what an operator's owner keeps for each column.
const statisticsBytes = 56

// Prepare has nothing to arrange.
func (*Operator) Prepare(context.Context, int, float64) error { return nil }

// Shed has nothing to give up.
func (*Operator) Shed() bool { return false }

// Sample returns nil, as the values of genotypes never fall too steeply for float32.
func (*Operator) Sample(_, _ int) *matrix.Dense[float64] { return nil }

// Rough returns the product in float32, which does twice the vectors in the same time.
func (o *Operator) Rough(_ context.Context, p sweep.Product, _ int, _ float64) (sweep.Rough, error) {
	return rough{o, p}, nil
}

type rough struct {
	o *Operator
	p sweep.Product
}

func (r rough) Apply(ctx context.Context, dst, x *matrix.Dense[float32]) (float64, error) {
	return 1, r.o.single.apply(ctx, r.o, r.p, dst, x)
}

func (rough) Bytes() float64 { return 0 }
