package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/eckart-go/eckart/internal/kernel/gen"
)

// packed writes the products with a band of 2-bit codes. They wait on their
// tables, whose lines are of 32 bytes, so AVX2 serves AVX-512 too.
func packed() {
	for _, p := range []precision{double, single} {
		virtual{unit{avx2, p}}.bandDots()
		virtual{unit{avx2, p}}.bandAxpys()
	}
}

// band holds the arguments of both products.
type band struct {
	virtual
	words, count, rows, values, tables, columns reg.Register
}

func (s virtual) beginBand(stem string) band {
	s.text(fmt.Sprint(stem, 8*s.size), "func(words []uint64, rows, values, tables, columns []"+s.goType()+")")
	return band{s, base("words"), length("words"), base("rows"), base("values"), base("tables"), base("columns")}
}

// eachRow runs body with the way to the entry that a row's word selects in each table.
func (s band) eachRow(body func(entry func(table int) op.Mem)) {
	const shift = 5 // of a line's number, to its offset
	countDown(s.count, 1, func() {
		word := copyOf(at(s.words, 0))
		b.PREFETCHT0(at(s.words, 1024))
		body(func(table int) op.Mem {
			offset := b.GP64()
			b.RORXQ(op.U8((64+8*table-shift)%64), word, offset)
			b.ANDL(op.U32(0xff<<shift), offset.As32())
			return indexed(s.tables, offset, 1).Offset(table * gen.TableBytes)
		})
		advance(s.words, 8)
		advance(s.rows, gen.LineBytes)
	})
}

// eachTable runs body for each table, and moves on to its four columns.
func (s band) eachTable(body func(table reg.Register)) {
	table := copyOf(s.tables)
	repeat(copyOf(op.U32(gen.BandTables)), func() {
		body(table)
		advance(table, gen.TableBytes)
		advance(s.values, 16*s.size)
		advance(s.columns, 4*gen.LineBytes)
	})
}

// inQuarters runs body on the entries that differ only in the code of one column.
func inQuarters(table reg.Register, column int, body func(entries [4]op.Mem)) {
	lines, entry := 1<<(2*column), copyOf(table)
	repeat(copyOf(op.U32(lines)), func() {
		quarter := lines * gen.LineBytes
		body([4]op.Mem{at(entry, 0), at(entry, quarter), at(entry, 2*quarter), at(entry, 3*quarter)})
		advance(entry, gen.LineBytes)
	})
}

func (s band) value(column, code int) reg.VecVirtual {
	return s.broadcast(at(s.values, (4*column+code)*s.size))
}

func (s virtual) bandDots() {
	band := s.beginBand("bandDots")
	band.eachRow(func(entry func(int) op.Mem) {
		line := s.load(at(band.rows, 0))
		for table := range gen.BandTables {
			to, sum := entry(table), s.vector()
			s.add(to, line, sum)
			s.move(sum, to)
		}
	})
	band.eachTable(func(table reg.Register) {
		for column := 3; column >= 0; column-- {
			sums := s.zeros(4)
			inQuarters(table, column, func(entries [4]op.Mem) {
				var v [4]reg.VecVirtual
				for code, entry := range entries {
					v[code] = s.load(entry)
					s.add(v[code], sums[code], sums[code])
				}
				s.add(v[1], v[0], v[0])
				s.add(v[3], v[2], v[2])
				s.add(v[2], v[0], v[0])
				s.move(v[0], entries[0])
			})
			to := at(band.columns, column*gen.LineBytes)
			total := s.load(to)
			for code, sum := range sums {
				s.fma(band.value(column, code), sum, total)
			}
			s.move(total, to)
		}
	})
}

func (s virtual) bandAxpys() {
	band := s.beginBand("bandAxpys")
	band.eachTable(func(table reg.Register) {
		s.move(s.zero(), at(table, 0))
		for column := range 4 {
			var terms [4]reg.VecVirtual
			for code := range terms {
				terms[code] = band.value(column, code)
				s.mul(at(band.columns, column*gen.LineBytes), terms[code], terms[code])
			}
			inQuarters(table, column, func(entries [4]op.Mem) {
				rest := s.load(entries[0])
				for code, entry := range entries {
					sum := s.vector()
					s.add(terms[code], rest, sum)
					s.move(sum, entry)
				}
			})
		}
	})
	band.eachRow(func(entry func(int) op.Mem) {
		sums := [2]reg.VecVirtual{s.load(entry(0)), s.load(entry(1))}
		for table := 2; table < gen.BandTables; table++ {
			s.add(entry(table), sums[table%2], sums[table%2])
		}
		s.add(sums[1], sums[0], sums[0])
		s.add(at(band.rows, 0), sums[0], sums[0])
		s.move(sums[0], at(band.rows, 0))
	})
}
