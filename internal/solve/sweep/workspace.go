package sweep

import (
	"context"
	"math/bits"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

const (
	maxParts = 32      // enough tasks for sixteen threads
	minWork  = 1 << 15 // the entries that are worth waking a thread for
)

// allocate returns n zeros, in huge pages if they are many. Those spare a block that
// is walked at random its misses in the TLB, and a basis most of its page faults.
func allocate(n int) []float64 { return scratch.Make[float64](n) }

// buffer is memory that is kept from one product to the next.
type buffer []float64

// take returns n values, which hold anything.
func (b *buffer) take(n int) []float64 {
	if cap(*b) < n {
		*b = allocate(n)
	}
	return (*b)[:n]
}

func (b *buffer) dense(rows, cols int) *matrix.Dense[float64] {
	return matrix.NewDense(rows, cols, b.take(rows*cols))
}

func (b *buffer) vectors(count, length int) *matrix.Dense[float64] {
	return vectorsIn(b.take(count*padded(length)), count, length)
}

// private belongs to one thread, or to one piece of a slab.
type private struct {
	block, full buffer
	read        []byte
}

type workspace struct {
	threads  int
	memory   int64 // that was free at the start
	inFlight int64 // the bytes that further threads may hold, which nobody draws

	between, scaled, packed, slab buffer
	sums                          []buffer
	own                           [maxParts]private
}

// bufferBytes is the share of the memory for rows read from disk.
func (w *workspace) bufferBytes() int { return int(min(w.memory/4, 256<<20)) }

// cut returns the power of two, at most maxParts, that is nearest below wanted.
func cut(wanted int) int { return 1 << (bits.Len(uint(min(max(wanted, 1), maxParts))) - 1) }

// sum runs task for each part on size zeros of its own, and returns their sum
// in the order of the parts, valid until the next call. Only a wave of parts is
// held at a time, which changes nothing in the result. Each running task takes
// held more bytes.
func (w *workspace) sum(ctx context.Context, parts, size, held int, task func(own *private, part int, sum []float64) error) ([]float64, error) {
	const cached = 1 << 19 // so many values are not worth a second wave
	threads := min(w.threads, parts)
	if each := 8*size + held; each > 0 {
		threads = min(threads, 1+int(w.inFlight/int64(each)))
	}
	wave := threads * max(1, cached/threads/max(size, 1))
	if size == 0 {
		wave = parts
	}
	for len(w.sums) <= min(wave, parts) {
		w.sums = append(w.sums, nil)
	}
	total := w.sums[0].take(size)
	for first := 0; first < parts; first += wave {
		count, from := min(wave, parts-first), 1
		if first == 0 {
			from = 0 // the first part starts the total
		}
		err := par.Try(ctx, threads, count, func(worker, i int) error {
			sum := w.sums[from+i].take(size)
			clear(sum)
			return task(&w.own[worker], first+i, sum)
		})
		if err != nil {
			return nil, err
		}
		addends := w.sums[1 : from+count]
		inRuns(threads, size, len(addends), func(from, to int) {
			for _, addend := range addends {
				blas.Axpy(1, addend[from:to], total[from:to])
			}
		})
	}
	return total, nil
}

// inRuns shares out n items, each of which is worth so many entries.
func inRuns(threads, n, worth int, task func(from, to int)) {
	run := padded(max(minWork/max(worth, 1), 1))
	par.Do(threads, par.Pieces(n, run), func(_, i int) { task(i*run, min(i*run+run, n)) })
}
