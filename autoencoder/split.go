package autoencoder

import (
	"math/bits"
	"math/rand/v2"
	"sort"
)

// split holds out one row, chosen at random, from each of held equal runs of
// the rows. Sorted data is so sampled evenly, and nothing is stored per row.
type split struct {
	rows, held int
	seed       uint64
}

// mulDiv returns ⌊a b/c⌋ without overflow.
func mulDiv(a, b, c int) int {
	high, low := bits.Mul64(uint64(a), uint64(b))
	quotient, _ := bits.Div64(high, low, uint64(c))
	return int(quotient)
}

// locate returns how many held-out rows come before a row, and whether it is one.
func (s split) locate(row int) (before int, held bool) {
	run := s.held - 1 - mulDiv(s.rows-1-row, s.held, s.rows)
	from, to := mulDiv(run, s.rows, s.held), mulDiv(run+1, s.rows, s.held)
	chosen := from + int(rand.NewPCG(s.seed, uint64(run)).Uint64()%uint64(to-from))
	if row > chosen {
		return run + 1, false
	}
	return run, row == chosen
}

func (s split) isHeld(row int) bool {
	_, held := s.locate(row)
	return held
}

// chooses reports whether a held-out row is one of the half that may choose the
// best epoch. The others are left to measure the error.
func (s split) chooses(row int) bool {
	before, _ := s.locate(row)
	return before%2 == 1
}

func (s split) training() int { return s.rows - s.held }

// trainingRow returns the row that has i training rows before it.
func (s split) trainingRow(i int) int {
	return sort.Search(s.rows, func(row int) bool {
		before, held := s.locate(row)
		return row-before > i || row-before == i && !held
	})
}
