package moments

import (
	"context"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Source delivers rows in segments.
type Source interface {
	// Each cuts the rows into segments of segmentRows, the last shorter, and
	// calls work on up to threads of them at once. The worker is below threads,
	// and first is the number of the segment's first row. It then calls commit
	// for each segment in row order, one at a time, before the worker that did
	// the segment takes another.
	Each(ctx context.Context, threads, segmentRows int, work func(worker int, b matrix.Block, first int) error, commit func(worker int) error) error
}

// Options configures Accumulate.
type Options struct {
	Threads   int // 0 means all
	Narrowing Narrowing
	// Element is the type of the blocks. It only sizes the segments.
	Element matrix.Element
	// RowEntries, unless it is 0, says that the blocks are sparse, with about so many
	// entries in a row. Their products are in float64.
	RowEntries float64
	// NonFinite is called, perhaps concurrently, with a segment whose sums are
	// not finite. It returns the rows to use instead, or an error. If it is nil,
	// or leaves such a value in place, the result is a [*matrix.CellError].
	NonFinite func(b matrix.Block, first int) (matrix.Block, error)
}

// Accumulate returns the moments of the rows of src, which have cols columns.
// The result is the same bytes at any thread count. Bytes without weights are
// multiplied exactly.
func Accumulate(ctx context.Context, src Source, cols int, opts Options) (*Moments, error) {
	if opts.RowEntries > 0 {
		return newSparsePlan(cols, opts).run(ctx, src)
	}
	return newPlan(cols, opts).run(ctx, src)
}

// Memory returns about how many bytes Accumulate needs, with its result and the
// source's segments.
func Memory(cols int, opts Options) int64 {
	if opts.RowEntries > 0 {
		return newSparsePlan(cols, opts).memory()
	}
	p, n := newPlan(cols, opts), int64(cols)
	perWorker := int64(p.segmentRows*p.elementSize) * n
	sums := int64(8) // the bytes of an entry, in each precision that a segment may take
	if opts.Narrowing.Below[Single] > 0 {
		sums += 4
	}
	if p.shared {
		return 8*n*n + int64(p.workers)*(perWorker+sums*int64(p.segmentRows)*n) + int64(p.Threads)*sums*blockSide*blockSide
	}
	return 8*n*n + int64(p.workers)*(perWorker+sums*n*n/2+sums*int64(kernel.Active.Float64.Depth)*n)
}

// maxPrivate is the most columns for which each thread has its own scatter.
const maxPrivate = 1536

// plan is how a pass is cut up. Only workers depends on the thread count.
type plan struct {
	Options
	cols, elementSize    int
	segmentRows, workers int
	// If shared is set, workers only pack their segments, and all threads add
	// each one to the total. Otherwise a worker multiplies its own.
	shared       bool
	doubleBlocks []*matrix.Dense[float64] // for each thread, to form those products in
	singleBlocks []*matrix.Dense[float32]
	// integerRows is the most rows whose sums of products, each below 2¹⁶, are
	// kept in float64 before they are centred.
	integerRows int64
}

func newPlan(cols int, opts Options) *plan {
	opts.Threads = par.Threads(opts.Threads)
	p := &plan{Options: opts, cols: cols, elementSize: 8, workers: opts.Threads, shared: cols > maxPrivate, integerRows: 1 << 36}
	// Adding a segment to the total is serial. These lengths hold that to a few
	// hundredths of the time that the segment's products take.
	switch opts.Element {
	case matrix.Uint8, matrix.Int8:
		p.elementSize, p.segmentRows = 1, 4096
	case matrix.Float32, matrix.Float16:
		p.elementSize, p.segmentRows = 4, 2048
	default:
		p.segmentRows = 1024
	}
	const leastBytes, mostRows = 1 << 19, 1 << 14
	for p.segmentRows*p.elementSize*cols < leastBytes && p.segmentRows < mostRows {
		p.segmentRows *= 2
	}
	if p.shared {
		p.segmentRows /= 2
		p.workers = min(opts.Threads, 2+opts.Threads/4)
	}
	return p
}

func (p *plan) run(ctx context.Context, src Source) (*Moments, error) {
	segments := make([]*segment, p.workers)
	p.doubleBlocks, p.singleBlocks = make([]*matrix.Dense[float64], p.Threads), make([]*matrix.Dense[float32], p.Threads)
	reals, integers := &realTotal{plan: p}, &integerTotal{plan: p}
	rows := 0
	err := src.Each(ctx, p.workers, p.segmentRows, func(worker int, b matrix.Block, first int) error {
		if segments[worker] == nil {
			segments[worker] = newSegment(p)
		}
		return segments[worker].take(b, first)
	}, func(worker int) error {
		s := segments[worker]
		rows += s.rows
		switch {
		case s.count == 0:
		case s.bytes:
			integers.add(s)
		default:
			reals.add(s)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	m := join(reals.finish(), integers.finish())
	if m == nil {
		m = New(p.cols)
	}
	m.Rows = rows
	return m, nil
}

// join merges two summaries, either of which may be nil.
func join(m, other *Moments) *Moments {
	if m == nil {
		return other
	}
	if other != nil {
		m.Merge(other)
	}
	return m
}
