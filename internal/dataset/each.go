package dataset

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Each makes a pass. It cuts the rows into equal segments, the last perhaps shorter,
// however the source batches them; only sparse rows may be [Cut] shorter, and a live
// stream is not waited for. It calls work for several segments at once,
// with the index of the first row. It calls commit, if not nil, once for each
// segment in row order, on the worker that did it and before that worker takes
// another. The error is that of the earliest segment that failed.
func (d *Set) Each(ctx context.Context, s Segments,
	work func(worker int, b matrix.Block, first int) error, commit func(worker int) error,
) error {
	if err := d.Start(); err != nil {
		return err
	}
	schema := d.Schema()
	if !s.Labels {
		schema.LabelNames = nil
	}
	size := cmp.Or(s.Rows, SegmentRows(schema.Cols))
	// The plan is made by now, so the workers may also have half of what it left free.
	values := float64(size) * d.RowEntries()
	each := values*float64(ElementBytes(schema.Element)) + cmp.Or(s.Work, 8*values)
	workers := int(max(1, min(float64(par.Threads(s.Threads)), float64(run.Buffers(ctx)+run.Free(ctx)/2)/each)))
	pass := &pass{size: size, schema: schema, failedAt: math.MaxInt}
	pass.turnChanged.L = &pass.orderMutex
	if can := d.Abilities(); can.Index != nil && (len(schema.LabelNames) == 0 || can.Labels != nil) {
		pass.index, pass.labels, pass.stored, pass.entries = can.Index, can.Labels, can.Stored, values
		workers = max(1, min(workers, par.Pieces(can.Index.Len(), size)))
	} else {
		pass.cursor = cursor{stream: d.Dataset, labels: s.Labels, live: schema.Live}
	}
	par.Do(workers, workers, func(_, worker int) {
		var space workspace
		segment, err := 0, error(nil)
		defer func() { // also after a fault, when there is no error yet
			if segment >= 0 {
				pass.fail(segment, cmp.Or(err, io.ErrUnexpectedEOF))
			}
		}()
		for err == nil {
			var block matrix.Block
			var first int
			if segment, first, block, err = pass.take(ctx, &space); errors.Is(err, io.EOF) {
				segment = -1
				return
			}
			if err == nil {
				err = checkWeights(block, first)
			}
			if err == nil {
				err = work(worker, block, first)
			}
			if err == nil && commit != nil {
				err = pass.inTurn(segment, func() error { return commit(worker) })
			}
		}
	})
	if pass.err == nil && pass.index == nil {
		return d.count(pass.cursor.rows)
	}
	return Locate(d, pass.err)
}

// inOrder is a pass that changes segments in parallel, and uses the results in their order.
func (d *Set) inOrder(ctx context.Context, s Segments,
	change func(worker int, b matrix.Block, first int) (matrix.Block, error), use func(worker int, b matrix.Block) error,
) error {
	results := make([]matrix.Block, par.Threads(s.Threads))
	return d.Each(ctx, s, func(worker int, b matrix.Block, first int) (err error) {
		results[worker], err = change(worker, b, first)
		return err
	}, func(worker int) error { return use(worker, results[worker]) })
}

// workspace is where a worker's segment lives.
type workspace struct {
	scratch []byte
	buffer  *Buffer
}

type pass struct {
	size    int
	schema  matrix.Schema
	index   matrix.Index
	labels  func(from, to int) ([][]string, error)
	stored  func(from, to int) int
	entries float64 // of an average segment

	takeMutex sync.Mutex
	cursor    cursor
	next, row int // the next segment, and its first row

	orderMutex  sync.Mutex
	turnChanged sync.Cond
	turn        int
	failedAt    int
	err         error
}

// claim numbers the next segment and finds its rows. It reads them unless there is an index.
func (p *pass) claim(ctx context.Context, space *workspace) (segment, from, to int, block matrix.Block, err error) {
	p.takeMutex.Lock()
	defer p.takeMutex.Unlock()
	segment, from, to = p.next, p.row, p.row+p.size
	if p.index != nil {
		to = Cut(p.stored, from, min(to, p.index.Len()), p.entries)
	}
	p.next, p.row = segment+1, to
	p.orderMutex.Lock()
	if p.err != nil {
		err = io.EOF
	} else {
		err = ctx.Err()
	}
	p.orderMutex.Unlock()
	if err == nil && p.index == nil {
		if space.buffer == nil {
			space.buffer = NewBuffer(p.schema)
		}
		block, err = p.cursor.fill(ctx, space.buffer, p.size)
		p.row = from + block.Len()
	}
	return segment, from, to, block, err
}

// take fetches the next segment, or returns io.EOF. Reads from an index run
// outside the lock.
func (p *pass) take(ctx context.Context, space *workspace) (segment, from int, block matrix.Block, err error) {
	segment, from, to, block, err := p.claim(ctx, space)
	if err != nil || p.index == nil {
		return segment, from, block, err
	}
	if from == to {
		return segment, from, block, io.EOF
	}
	labelled := len(p.schema.LabelNames) > 0
	if block, err = p.index.ReadRows(from, to, &space.scratch); err == nil && labelled {
		block.Labels, err = p.labels(from, to)
	}
	if err != nil {
		return segment, from, block, err
	}
	return segment, from, block, checkBlock(p.schema, block, labelled)
}

// inTurn runs step after the steps of all earlier segments, unless one failed.
func (p *pass) inTurn(segment int, step func() error) error {
	p.orderMutex.Lock()
	for p.turn != segment && p.failedAt > segment {
		p.turnChanged.Wait()
	}
	failed := p.failedAt < segment
	p.orderMutex.Unlock()
	if failed {
		return nil
	}
	if err := step(); err != nil {
		return err
	}
	p.orderMutex.Lock()
	p.turn++
	p.orderMutex.Unlock()
	p.turnChanged.Broadcast()
	return nil
}

func (p *pass) fail(segment int, err error) {
	p.orderMutex.Lock()
	if segment < p.failedAt {
		p.failedAt, p.err = segment, err
	}
	p.orderMutex.Unlock()
	p.turnChanged.Broadcast()
}
