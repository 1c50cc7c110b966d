package page

import (
	"cmp"
	"math"
	"slices"
)

// strongest returns, in order, the at most n indices below count of largest size.
func strongest(n, count int, size func(i int) float64) []int {
	best := keeper[int]{limit: n}
	for i := range count {
		if key := -math.Abs(size(i)); !math.IsNaN(key) && best.wants(key) {
			best.add(key, i)
		}
	}
	return best.items()
}

// keeper keeps the items of least key, and of equal ones the first, in bounded memory.
type keeper[T any] struct {
	limit   int
	entries []keyed[T]
	added   int
	full    bool
	worst   float64 // once it is full
}

type keyed[T any] struct {
	key  float64
	turn int
	item T
}

func (k *keeper[T]) wants(key float64) bool { return !k.full || key < k.worst }

func (k *keeper[T]) add(key float64, item T) {
	k.added++
	if k.entries = append(k.entries, keyed[T]{key, k.added, item}); len(k.entries) > k.limit+k.limit/4+4 {
		k.trim()
	}
}

func (k *keeper[T]) trim() {
	slices.SortFunc(k.entries, func(a, b keyed[T]) int { return cmp.Or(cmp.Compare(a.key, b.key), a.turn-b.turn) })
	if len(k.entries) >= k.limit {
		k.entries, k.full, k.worst = k.entries[:k.limit], true, k.entries[k.limit-1].key
	}
}

func (k *keeper[T]) items() []T {
	k.trim()
	items := make([]T, len(k.entries))
	for i, e := range k.entries {
		items[i] = e.item
	}
	return items
}
