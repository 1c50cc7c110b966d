package concept

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Item is a row or a column in a ranked list. Scores that differ only by
// rounding are made equal, and equal ones go by index.
type Item struct {
	Name  string  `json:"name"` // its index, if it has no name
	Title string  `json:"title,omitempty"`
	Index int     `json:"index"` // from 0
	Score float64 `json:"score"`
}

// RankOptions configure a ranked list.
type RankOptions struct {
	Top          int   // the most items to list; 0 for 10
	IncludeRated bool  // also recommend what is already rated
	Threads      int   // 0 for every processor; the result does not depend on it
	Memory       int64 // in bytes, for [Lists]; 0 for three quarters of the machine's
}

func listLength(top int) (int, error) {
	if top < 0 {
		return 0, matrix.OptionErrorf("Top", "%d is out of range; give 1 or more", top)
	}
	return cmp.Or(top, 10), nil
}

// excluded is the score of what must not be listed.
var excluded = math.Inf(-1)

// candidate is an item that may be listed. Its level is its score without the bits
// that rounding decides.
type candidate struct {
	level, score float64
	index        int
}

func (c candidate) behind(other candidate) bool {
	return c.level < other.level || c.level == other.level && c.index > other.index
}

// levels is how many scores are told apart within the size of their terms.
const levels = 0x1p40

// leaders keeps the best of the scores that it is offered, in any order.
type leaders struct {
	top  int
	size float64     // of the terms that a score is made of
	bar  float64     // the score of the last, once there are top of them
	heap []candidate // with the last at its root, once there are top of them
}

func newLeaders(top int, size float64) (l leaders) {
	l.reset(top, size)
	return l
}

func (l *leaders) reset(top int, size float64) {
	*l = leaders{top: top, size: cmp.Or(size, 1), bar: excluded, heap: l.heap[:0]}
}

func (l *leaders) offer(index int, score float64) {
	c := candidate{math.RoundToEven(score / l.size * levels), score, index}
	switch {
	case len(l.heap) < l.top:
		if l.heap = append(l.heap, c); len(l.heap) < l.top {
			return
		}
		l.arrange()
	case l.heap[0].behind(c):
		sink(l.heap, 0, c)
	}
	l.bar = l.heap[0].score
}

func (l *leaders) arrange() {
	for at := len(l.heap)/2 - 1; at >= 0; at-- {
		sink(l.heap, at, l.heap[at])
	}
}

// sink puts c in a heap, at the vacant place or below it.
func sink(heap []candidate, at int, c candidate) {
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].behind(heap[child]) {
			child++
		}
		if !heap[child].behind(c) {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = c
}

// refiner gives the scores that count, from which those at hand differ by the slack at most.
type refiner struct {
	score func(index int) float64 // nil if those at hand count
	slack float64
}

// scan offers scores that come in order of index.
func (l *leaders) scan(scores []float64, first int, exact refiner) {
	bar := l.bar - exact.slack
	for i, score := range scores {
		if score > bar {
			if exact.score != nil {
				score = exact.score(first + i)
			}
			l.offer(first+i, score)
			bar = l.bar - exact.slack
		}
	}
}

// final appends the best to items, with the scores of a level made equal. It ends the offers.
func (l *leaders) final(items []Item) []Item {
	l.arrange()
	for last := len(l.heap) - 1; last > 0; last-- {
		c := l.heap[last]
		l.heap[last] = l.heap[0]
		sink(l.heap[:last], 0, c)
	}
	items = slices.Grow(items, len(l.heap))
	for at, c := range l.heap {
		if at > 0 && c.level == l.heap[at-1].level {
			c.score = items[len(items)-1].Score
		}
		items = append(items, Item{Index: c.index, Score: c.score})
	}
	return items
}

// stretch is how many scores are worked out and scanned while they are in cache.
const stretch = 2048

// rank lists the best of n items. score writes the scores of some, starting at from.
func rank(n int, size float64, opts RankOptions, exact refiner, score func(dst []float64, from int)) ([]Item, error) {
	top, err := listLength(opts.Top)
	if err != nil {
		return nil, err
	}
	if listed := min(top, n); listed > stretch {
		// Each is a candidate in a list that grows, then in the merged one, and then text.
		if err := run.Check(context.Background(), "so long a list", 12*itemBytes*float64(listed)); err != nil {
			return nil, err
		}
		opts.Threads = 1 // or each thread would have such a list
	}
	tasks := (n + stretch - 1) / stretch
	workers := min(par.Threads(opts.Threads), tasks)
	found, scores := slices.Repeat([]leaders{newLeaders(top, size)}, workers), matrix.NewDense[float64](workers, min(n, stretch), nil)
	par.Do(workers, tasks, func(worker, task int) {
		from := task * stretch
		dst := scores.Row(worker)[:min(stretch, n-from)]
		score(dst, from)
		found[worker].scan(dst, from, exact)
	})
	all := newLeaders(top, size)
	for _, l := range found {
		for _, c := range l.heap {
			all.offer(c.index, c.score)
		}
	}
	return all.final(nil), nil
}

// exclude strikes the sorted indices from the scores, which start at from.
func exclude(scores []float64, from int, indices []int32) {
	at, _ := slices.BinarySearch(indices, int32(from))
	for ; at < len(indices) && int(indices[at]) < from+len(scores); at++ {
		scores[int(indices[at])-from] = excluded
	}
}
