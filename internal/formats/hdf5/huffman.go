package hdf5

import "math/bits"

// The sizes of DEFLATE's two alphabets, and the bits that one look-up decodes in each.
const (
	allSymbols, symbolBits     = 288, 11
	allDistances, distanceBits = 32, 8
	longestCode                = 15
)

// codeEntry is what a code means, or 0 if it means nothing. From the lowest place up,
// it has the bits to consume (8), those of the code alone (4), its kind (4) and a value (16).
type codeEntry uint32

// The kinds of entry.
const (
	literalEntry codeEntry = 1 << (12 + iota)
	numberEntry            // a length or a distance, to which the bits after the code are added
	endEntry
	tableEntry // the code goes on in a table, whose start is the value
)

func (e codeEntry) width() uint { return uint(e & 63) }

func (e codeEntry) value() int { return int(e >> 16) }

// plusExtra returns the number that next begins with.
func (e codeEntry) plusExtra(next uint64) int {
	return e.value() + int(next&(1<<e.width()-1)>>(e>>8&15))
}

// The entries of each alphabet, as for codes of no bits.
var symbolMeanings, distanceMeanings = func() (symbols [allSymbols]codeEntry, distances [allDistances]codeEntry) {
	for i := range codeEntry(256) {
		symbols[i] = literalEntry | i<<16
	}
	symbols[256], symbols[285] = endEntry, numberEntry|258<<16
	ranges := func(entries []codeEntry, first codeEntry, alike int) {
		for i := range entries {
			extra := max(0, i/alike-1)
			entries[i] = numberEntry | first<<16 | codeEntry(extra)
			first += 1 << extra
		}
	}
	ranges(symbols[257:285], 3, 4)
	ranges(distances[:30], 1, 2)
	return symbols, distances
}()

// huffman is indexed by the next bits. After the first table it has one for each
// prefix of the longer codes, of which either alphabet has too few to fill it.
type huffman [8192]codeEntry

func (h *huffman) below(table codeEntry, rest uint64) codeEntry {
	return h[(table.value()+int(rest&(1<<table.width()-1)))&(len(h)-1)]
}

// build makes the tables of a canonical code, unless the lengths ask for more codes than there are.
func (h *huffman) build(lengths []uint8, meanings []codeEntry, first int) bool {
	var starts [longestCode + 2]int
	longest := first
	for _, n := range lengths {
		starts[n+1]++
		longest = max(longest, int(n))
	}
	for n := range longestCode + 1 {
		starts[n+1] += starts[n]
	}
	var sorted [allSymbols]uint16
	ends := starts
	for symbol, n := range lengths {
		sorted[ends[n]] = uint16(symbol)
		ends[n]++
	}
	h[0] = 0
	code, free := 0, 1<<first
	for n := 1; n <= longest; n++ {
		if n <= first { // the shorter codes are the same whatever bit follows them
			copy(h[1<<(n-1):], h[:1<<(n-1)])
		}
		if code <<= 1; code+ends[n]-starts[n] > 1<<n {
			return false
		}
		for _, symbol := range sorted[starts[n]:ends[n]] {
			e, at := meanings[symbol], int(bits.Reverse16(uint16(code))>>(16-n))
			if code++; e != 0 {
				e += codeEntry(n<<8 + n)
			}
			if n <= first {
				h[at] = e
				continue
			}
			table, size := &h[at&(1<<first-1)], 1<<(longest-first)
			if *table == 0 {
				clear(h[free:][:size])
				*table, free = tableEntry|codeEntry(free<<16+longest-first), free+size
			}
			for i := at >> first; i < size; i += 1 << (n - first) {
				h[table.value()+i] = e
			}
		}
	}
	return true
}
