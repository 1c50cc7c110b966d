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
	Top          int  // the most items to list; 0 for 10
	IncludeRated bool // also recommend what is already rated
	Threads      int  // 0 for every processor; the result does not depend on it
}

func listLength(top int) (int, error) {
	if top < 0 {
		return 0, matrix.OptionErrorf("Top", "%d is out of range; give 1 or more", top)
	}
	return cmp.Or(top, 10), nil
}

// excluded is the score of what must not be listed.
var excluded = math.Inf(-1)

// leaders keeps the best of the scores that it is shown in order of index.
type leaders struct {
	top   int
	size  float64 // of the terms that a score is made of
	bar   float64 // what a score must beat
	items []Item
}

func newLeaders(top int, size float64) leaders {
	return leaders{top: top, size: cmp.Or(size, 1), bar: excluded}
}

// level returns a score without the bits that rounding decides.
func (l *leaders) level(item Item) float64 { return math.Round(item.Score / l.size * 0x1p40) }

func (l *leaders) scan(scores []float64, first int) {
	bar := l.bar
	for i, score := range scores {
		if score > bar {
			// Sorting only now and then costs a logarithm for each candidate.
			if l.items = append(l.items, Item{Index: first + i, Score: score}); len(l.items)/2 >= l.top {
				bar = l.best()[l.top-1].Score
			}
		}
	}
	l.bar = bar
}

func (l *leaders) best() []Item {
	slices.SortFunc(l.items, func(a, b Item) int { return cmp.Or(cmp.Compare(l.level(b), l.level(a)), a.Index-b.Index) })
	l.items = l.items[:min(l.top, len(l.items))]
	return l.items
}

// stretch is how many scores are worked out and scanned while they are in cache.
const stretch = 2048

// rank lists the best of n items. score writes the scores of some, starting at from.
func rank(n int, size float64, opts RankOptions, score func(dst []float64, from int)) ([]Item, error) {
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
		found[worker].scan(dst, from)
	})
	all := newLeaders(top, size)
	for _, l := range found {
		all.items = append(all.items, l.items...)
	}
	return all.final(), nil
}

// final is best with the scores of a level made equal.
func (l *leaders) final() []Item {
	items := l.best()
	for i := 1; i < len(items); i++ {
		if l.level(items[i]) == l.level(items[i-1]) {
			items[i].Score = items[i-1].Score
		}
	}
	return items
}

// exclude strikes the sorted indices from the scores, which start at from.
func exclude(scores []float64, from int, indices []int32) {
	at, _ := slices.BinarySearch(indices, int32(from))
	for ; at < len(indices) && int(indices[at]) < from+len(scores); at++ {
		scores[int(indices[at])-from] = excluded
	}
}
