package kernel

import (
	"unsafe"

	"github.com/eckart-go/eckart/matrix"
)

// A band is BandColumns columns of a matrix whose entries are codes of two bits. It
// has a word for each row, with the first column in the lowest bits. A line holds
// one entry of as many vectors as fit in LineBytes.
const (
	BandColumns = 32
	LineBytes   = 32

	bandTables = BandColumns / 4
	// tableLines exceeds 256, so that the tables' common entries fall in different sets of the cache.
	tableLines = 266
)

// Packed holds the products with a band, in which code c of column j stands for
// values[4j + c]. Each byte of a word selects a line of a table, so that one
// addition does the work of four columns (Liberty and Zucker, "The Mailman
// algorithm", 2009), whatever the four values of a column are.
type Packed[F matrix.Float] struct {
	// dots needs tables of zeros.
	dots, axpys func(words []uint64, rows, values, tables, columns []F)
}

// PackedFor returns a table's kernels for F.
func PackedFor[F matrix.Float](t *Table) *Packed[F] {
	if unsafe.Sizeof(F(0)) == 8 {
		return (*Packed[F])(unsafe.Pointer(&t.Packed64))
	}
	return (*Packed[F])(unsafe.Pointer(&t.Packed32))
}

// LineLanes returns the number of entries in a line.
func LineLanes[F matrix.Float]() int { return LineBytes / int(unsafe.Sizeof(F(0))) }

// TablesLen returns the length of the scratch space of a product.
func TablesLen[F matrix.Float]() int { return bandTables * tableLines * LineLanes[F]() }

// Dots adds Aᵀ rows to columns. They have a line for each row and each column of A.
func (p *Packed[F]) Dots(words []uint64, rows, values, tables, columns []F) {
	clear(tables[:TablesLen[F]()])
	p.dots(words, rows[:len(words)*LineLanes[F]()], values[:4*BandColumns], tables, columns[:BandColumns*LineLanes[F]()])
}

// Axpys adds A columns to rows.
func (p *Packed[F]) Axpys(words []uint64, rows, values, tables, columns []F) {
	p.axpys(words, rows[:len(words)*LineLanes[F]()], values[:4*BandColumns], tables[:TablesLen[F]()], columns[:BandColumns*LineLanes[F]()])
}

func portablePacked[F matrix.Float]() Packed[F] { return Packed[F]{bandDots[F], bandAxpys[F]} }

// bandDots adds each row's line to the entries that its bytes select. It then folds
// each table four times to a quarter, and the sums of the quarters are those of the
// rows that have each code in one column.
func bandDots[F matrix.Float](words []uint64, rows, values, tables, columns []F) {
	lanes := LineLanes[F]()
	for i, word := range words {
		line := rows[i*lanes:][:lanes]
		for t := range bandTables {
			entry := tables[(t*tableLines+int(uint8(word>>(8*t))))*lanes:][:lanes]
			for l, v := range line {
				entry[l] += v
			}
		}
	}
	for j := BandColumns - 1; j >= 0; j-- {
		table, quarter := tables[j/4*tableLines*lanes:], lanes<<(2*(j%4))
		for l := range lanes {
			var sums [4]F
			for at := l; at < quarter; at += lanes {
				a, b, c, d := table[at], table[at+quarter], table[at+2*quarter], table[at+3*quarter]
				sums[0], sums[1], sums[2], sums[3], table[at] = sums[0]+a, sums[1]+b, sums[2]+c, sums[3]+d, (a+b)+(c+d)
			}
			for code, sum := range sums {
				columns[j*lanes+l] += values[4*j+code] * sum
			}
		}
	}
}

// bandAxpys is the transpose of bandDots, step for step.
func bandAxpys[F matrix.Float](words []uint64, rows, values, tables, columns []F) {
	lanes := LineLanes[F]()
	for j := range BandColumns {
		table, quarter := tables[j/4*tableLines*lanes:], lanes<<(2*(j%4))
		if j%4 == 0 {
			clear(table[:lanes])
		}
		for code := 3; code >= 0; code-- {
			for l, v := range columns[j*lanes:][:lanes] {
				for at, term := l, values[4*j+code]*v; at < quarter; at += lanes {
					table[at+code*quarter] = table[at] + term
				}
			}
		}
	}
	for i, word := range words {
		line := rows[i*lanes:][:lanes]
		for l := range line {
			var sum F
			for t := range bandTables {
				sum += tables[(t*tableLines+int(uint8(word>>(8*t))))*lanes+l]
			}
			line[l] += sum
		}
	}
}
