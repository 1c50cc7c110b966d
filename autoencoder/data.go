package autoencoder

import (
	"cmp"
	"context"
	"iter"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// trainingSet deals out the rows of an index a window at a time. A window is a
// random choice of blocks, whose rows are then shuffled together. Data in
// memory is one block.
type trainingSet struct {
	split
	index   matrix.Index
	schema  matrix.Schema
	threads int

	blockRows int
	blocks    []matrix.Matrix // of the current window
	window    []int           // which blocks those are
	scratch   [][]byte
	places    []place
}

// place is a row within the current window.
type place struct{ block, row int32 }

const (
	trainingTask = "training the network"
	placeBytes   = 8
)

// openTrainingSet holds the rows if they fit in half the memory and leave enough
// for training, and checks them all.
func openTrainingSet(ctx context.Context, data *dataset.Set, opts Options) (*trainingSet, error) {
	reserve := opts.memory(data.Schema())
	run.Foresee(ctx, reserve)
	free := float64(run.Free(ctx))
	held, err := data.TryHold(ctx, max(free/2, reserve))
	if err != nil {
		return nil, err
	}
	index, err := data.Index(ctx)
	if err != nil {
		return nil, err
	}
	d := &trainingSet{index: index, schema: data.Schema(), threads: opts.Threads}
	d.rows = index.Len()
	sizes := make([]float64, par.Threads(d.threads))
	err = data.Each(ctx, dataset.Segments{Threads: d.threads}, func(worker int, b matrix.Block, first int) error {
		if slices.ContainsFunc(b.Weights, func(w float64) bool { return w != 1 }) {
			return &matrix.ShapeError{Problem: "the rows have weights, which an autoencoder cannot use; repeat the rows instead"}
		}
		sizes[worker] += dataset.Bytes(b.Values)
		return dataset.CheckFinite(b.Values, first)
	}, nil)
	if err != nil {
		return nil, err
	}
	if reserve = opts.memory(d.schema); d.schema.Sparse { // the PCA holds a copy
		reserve += 2.25 * floats.Sum(sizes)
	}
	return d, d.planWindow(ctx, !held, floats.Sum(sizes), reserve)
}

// planWindow draws a window for rows that take so many bytes in all, and leaves
// the reserve free.
func (d *trainingSet) planWindow(ctx context.Context, streamed bool, bytes, reserve float64) error {
	run.Foresee(ctx, reserve)
	room, window := float64(run.Free(ctx))-reserve, placeBytes*float64(d.rows)
	d.blockRows, d.blocks = d.rows, make([]matrix.Matrix, 1)
	if d.rows > 0 && (streamed || window > room) {
		// A window of many blocks mixes sorted data well; a block of more than
		// 64 kB is read no faster.
		const mostBytes, fewestBlocks, blockBytes = 1 << 28, 256, 1 << 16
		rowBytes := bytes/float64(d.rows) + placeBytes
		least := rowBytes * float64(min(d.rows, defaultBatch))
		window = max(least, min(float64(run.Free(ctx))/4, room, mostBytes))
		windowRows := max(1, int(window/rowBytes))
		d.blockRows = max(1, min(windowRows/fewestBlocks, int(blockBytes/rowBytes)))
		d.blocks = make([]matrix.Matrix, windowRows/d.blockRows)
	}
	if err := cmp.Or(run.Take(ctx, trainingTask, window), run.Check(ctx, trainingTask, reserve)); err != nil {
		return err
	}
	d.scratch, d.places = make([][]byte, len(d.blocks)), make([]place, 0, min(d.rows, d.blockRows*len(d.blocks)))
	return nil
}

// eachBatch calls use with the held-out rows or the others, in nearly equal
// batches of at most size. They are in order if random is nil.
func (d *trainingSet) eachBatch(ctx context.Context, held bool, size int, random *rand.Rand, use func(batch []place) error) error {
	order := columns.Count(par.Pieces(d.rows, d.blockRows))
	shuffle(random, order)
	for window := range evenChunks(order, len(d.blocks)) {
		if err := d.load(ctx, window, held); err != nil {
			return err
		}
		shuffle(random, d.places)
		for batch := range evenChunks(d.places, size) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := use(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// load reads a window, and lists its held-out rows or its others.
func (d *trainingSet) load(ctx context.Context, window []int, held bool) error {
	span := func(slot int) (from, to int) {
		return window[slot] * d.blockRows, min((window[slot]+1)*d.blockRows, d.rows)
	}
	d.window, d.places = window, d.places[:0]
	for slot := range window {
		from, to := span(slot)
		for row := from; row < to; row++ {
			if d.isHeld(row) == held {
				d.places = append(d.places, place{int32(slot), int32(row - from)})
			}
		}
	}
	return par.Try(ctx, d.threads, len(window), func(_, slot int) error {
		from, to := span(slot)
		block, err := d.index.ReadRows(from, to, &d.scratch[slot])
		d.blocks[slot] = block.Values
		return err
	})
}

// rowAt returns the number of a row of the current window.
func (d *trainingSet) rowAt(p place) int { return d.window[p.block]*d.blockRows + int(p.row) }

// source returns the rows of a batch.
func (d *trainingSet) source(batch []place) rowSource {
	return func(i int) (matrix.Matrix, int) { return d.blocks[batch[i].block], int(batch[i].row) }
}

func shuffle[T any](random *rand.Rand, s []T) {
	if random != nil {
		random.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
	}
}

// evenChunks is slices.Chunk without a short last chunk, whose gradient would
// be noisy.
func evenChunks[T any](s []T, most int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		n := par.Pieces(len(s), most)
		for i := range n {
			if !yield(s[mulDiv(i, len(s), n):mulDiv(i+1, len(s), n)]) {
				return
			}
		}
	}
}
