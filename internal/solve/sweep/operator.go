// Package sweep turns data into a block operator. The data is read where it
// lies, in memory or on disk, and is centred, scaled and weighted on the way
// into each product. All arithmetic is in float64, but for the [Rough] products,
// and every result is the same bytes at any thread count.
package sweep

import (
	"context"
	"math"
	"sync"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Options says which matrix an Operator stands for, and what it may use. Its
// buffers for rows from disk take at most a quarter of the free memory.
type Options struct {
	Threads       int
	Center, Scale bool
	// A column's scale is sqrt(centred sum of squares / (count - DDOF)), or 1
	// if the column is constant.
	DDOF float64
}

// Product names one of the four products with a matrix A.
type Product int

// The products.
const (
	Forward  Product = iota // A x
	Backward                // Aᵀx
	Gram                    // Aᵀ(A x)
	Outer                   // A(Aᵀx)
)

// Operator is the [matrix.GramOperator] for A = diag(√w) (X - 1 meanᵀ) diag(1/scale).
// Products are safe for concurrent use, but run one at a time.
type Operator struct {
	Statistics

	opts       Options
	rows, cols int
	source     source // the dense data, if sparse is nil
	sparse     *sparseData

	// The mean is centre + offset. The kernels subtract centre from each
	// entry; offset, small enough to cancel nothing, is a rank-one correction.
	// The factor is 1/scale. Each is nil if it would change nothing.
	centre, offset, factor []float64

	mutex sync.Mutex
	workspace
}

// New returns the operator for a block in memory, which must not change while
// the operator is in use. It reads the data once, or a few times if a column is
// extreme, and reports the first value that is not finite.
func New(ctx context.Context, b matrix.Block, opts Options) (*Operator, error) {
	if b.Values == nil {
		return nil, &matrix.ShapeError{Problem: "the matrix is nil"}
	}
	if err := dataset.Validate(ctx, opts.Threads, b.Values); err != nil {
		return nil, err
	}
	if b.Weights != nil && len(b.Weights) != b.Len() {
		return nil, matrix.ShapeErrorf("%d weights do not go with %d rows", len(b.Weights), b.Len())
	}
	o := inMemory(b, opts)
	o.memory, o.inFlight = run.Free(ctx), run.Buffers(ctx)
	if err := run.Check(ctx, "the statistics of the columns", 8*statistics*float64(o.cols)); err != nil {
		return nil, err
	}
	return o.measure(ctx)
}

// NewIndexed is New for dense rows that are read afresh on every pass.
func NewIndexed(ctx context.Context, index matrix.Index, cols int, opts Options) (*Operator, error) {
	o := blank(index.Len(), cols, opts)
	o.source.index, o.memory = index, run.Free(ctx)
	o.inFlight = int64(o.bufferBytes() / 2) // which Workspace counts
	if err := run.Check(ctx, "sweeping the rows", o.Workspace(kernel.Width)); err != nil {
		return nil, err
	}
	return o.measure(ctx)
}

func blank(rows, cols int, opts Options) *Operator {
	o := &Operator{opts: opts, rows: rows, cols: cols}
	o.threads, o.memory, o.inFlight = par.Threads(opts.Threads), math.MaxInt64, math.MaxInt32
	return o
}

// inMemory returns the operator for b as it stands.
func inMemory(b matrix.Block, opts Options) *Operator {
	rows, cols := b.Values.Dims()
	o := blank(rows, cols, opts)
	o.source.block = b
	if view, ok := kernel.SparseOf(b.Values); ok {
		o.sparse = &sparseData{Sparse: view}
	}
	return o
}

// Dims returns the number of rows and of columns.
func (o *Operator) Dims() (rows, cols int) { return o.rows, o.cols }

// Mul sets dst = A x.
func (o *Operator) Mul(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	return o.inColumns(ctx, Forward, dst, x)
}

// MulT sets dst = Aᵀx.
func (o *Operator) MulT(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	return o.inColumns(ctx, Backward, dst, x)
}

// MulGram sets dst = Aᵀ(A x), in one pass.
func (o *Operator) MulGram(ctx context.Context, dst, x *matrix.Dense[float64]) error {
	return o.inColumns(ctx, Gram, dst, x)
}

func (o *Operator) inColumns(ctx context.Context, p Product, dst, x *matrix.Dense[float64]) error {
	if dst.Cols != x.Cols {
		return matrix.ShapeErrorf("the product of %d vectors does not fit %d columns", x.Cols, dst.Cols)
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	// Only Outer uses the buffer between, and never by way of this function.
	count := padded(x.Cols)
	both := o.between.take(count * (padded(x.Rows) + padded(dst.Rows)))
	in, out := vectorsIn(both, count, x.Rows), vectorsIn(both[count*padded(x.Rows):], count, dst.Rows)
	zero(in.Slice(x.Cols, count, 0, x.Rows))
	Transpose(o.threads, in.Slice(0, x.Cols, 0, x.Rows), x)
	if err := o.apply(ctx, p, out, in); err != nil {
		return err
	}
	Transpose(o.threads, dst, out.Slice(0, dst.Cols, 0, dst.Rows))
	return nil
}

// Sides returns the lengths of the vectors that p gives and takes, for a matrix
// of the given shape.
func (p Product) Sides(rows, cols int) (out, in int) {
	return [...]int{rows, cols, cols, rows}[p], [...]int{cols, rows, cols, rows}[p]
}

// Apply sets each row of dst to the product with that row of x. This is the
// layout of the kernels, so nothing is copied; [NewVectors] makes such blocks.
func (o *Operator) Apply(ctx context.Context, p Product, dst, x *matrix.Dense[float64]) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.apply(ctx, p, dst, x)
}

func (o *Operator) apply(ctx context.Context, p Product, dst, x *matrix.Dense[float64]) (err error) {
	if out, in := p.Sides(o.rows, o.cols); dst.Cols != out || x.Cols != in || dst.Rows != x.Rows || x.Rows%Width != 0 {
		return matrix.ShapeErrorf("this product takes vectors of length %d to length %d, not %d to %d", in, out, x.Cols, dst.Cols)
	}
	if x.Rows == 0 || o.rows == 0 || o.cols == 0 {
		zero(dst)
		return nil
	}
	switch {
	case o.sparse != nil && o.sparse.layout != nil && !o.sparse.layout.rounded:
		err = byLayout(ctx, o, p, dst, x, 1)
	case p == Outer && o.fusesOuter():
		err = o.outerByColumns(ctx, dst, x)
	case p == Outer:
		between := o.between.vectors(x.Rows, o.cols)
		if err := o.apply(ctx, Backward, between, x); err != nil {
			return err
		}
		return o.apply(ctx, Forward, dst, between)
	case o.sparse != nil:
		for g := 0; g < x.Rows && err == nil; g += Width {
			err = o.bySparseRows(ctx, p, dst.Slice(g, g+Width, 0, dst.Cols), x.Slice(g, g+Width, 0, x.Cols))
		}
	case o.wide():
		err = o.byColumns(ctx, p, dst, x)
	default:
		err = o.byRows(ctx, p, dst, x)
	}
	return err
}

// Stored returns the number of entries that a product reads.
func (o *Operator) Stored() int {
	if o.sparse != nil {
		return o.sparse.Stored()
	}
	return o.rows * o.cols
}

// statistics is the number of arrays with an entry for each column.
const statistics = 10

// Workspace returns the bytes that the operator holds, besides the data, while
// it multiplies width vectors. It does not depend on the thread count.
func (o *Operator) Workspace(width int) float64 {
	vectors := width // between the halves of Outer, or the sum of the parts
	if o.opts.Scale {
		vectors += width
	}
	if o.sparse != nil {
		vectors += 3 * Width
	} else {
		vectors += width // one part's sum
	}
	need := 8 * float64(o.cols) * float64(statistics+vectors)
	if o.sparse != nil && o.sparse.apart() {
		need += 8 * Width * float64(o.rows)
	}
	if o.source.index != nil && o.sparse != nil {
		need += ReadBytes
	} else if o.source.index != nil {
		need += max(float64(o.bufferBytes()), 8*float64(o.cols))
	}
	return need
}
