package dataset

// Cut returns where to end a read of sparse rows that was planned, by their average
// length, to end at to and to hold about so many entries. That is sooner if stored,
// which may be nil, says that these rows are far longer: the commonest words of a
// corpus have as many entries as all the others.
func Cut(stored func(from, to int) int, from, to int, planned float64) int {
	most := max(2*planned, 4*pageEntries)
	for stored != nil && to-from > 1 && float64(stored(from, to)) > most {
		to = from + (to-from)/2
	}
	return to
}
