package main

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/kernel/gen"
)

// band writes the products with a band of 2-bit codes. A line is a pair of
// registers, and goes by the number of the first.
type band struct{ unit }

const (
	bandWords, bandCount, bandRows, bandValues, bandTables, bandColumns = "R0", "R1", "R2", "R3", "R4", "R5"
	bandWord, bandEntry, bandTable, bandLeft, bandLines                 = "R6", "R7", "R8", "R9", "R10"
)

func packed(u unit) {
	band{u}.dots()
	band{u}.axpys()
}

func (u band) begin(stem string) {
	u.unit.begin(u.symbol(stem), "func(words []uint64, rows, values, tables, columns []$)")
	u.get(u.Len("words"), bandCount)
	for _, arg := range [][2]string{{"words", bandWords}, {"rows", bandRows}, {"values", bandValues}, {"tables", bandTables}, {"columns", bandColumns}} {
		u.get(u.Base(arg[0]), arg[1])
	}
}

func (u band) loadLine(pointer string, line, v int) {
	u.load(at(pointer, 2*line), v, false)
	u.load(at(pointer, 2*line+1), v+1, false)
}

func (u band) storeLine(v int, pointer string, line int) {
	u.store(v, at(pointer, 2*line), false)
	u.store(v+1, at(pointer, 2*line+1), false)
}

func (u band) addLines(d, n, m int) {
	u.Add(u.t, d, n, m)
	u.Add(u.t, d+1, n+1, m+1)
}

// eachRow runs body with a way to load the entry that a row's word selects in a
// table, whose address is then in bandEntry.
func (u band) eachRow(body func(entry func(table, v int))) {
	starts := [gen.BandTables]string{bandTables, "R11", "R12", "R13", "R14", "R15", "R19", "R20"}
	for table := 1; table < len(starts); table++ {
		u.Op("ADD $%d, %s, %s", gen.TableBytes, starts[table-1], starts[table])
	}
	u.Consume(bandCount, 1, func() {
		u.Op("MOVD.P 8(%s), %s", bandWords, bandWord)
		body(func(table, v int) {
			u.Op("UBFX $%d, %s, $8, %s", 8*table, bandWord, bandEntry)
			u.Op("ADD %s<<5, %s, %s", bandEntry, starts[table], bandEntry)
			u.Op("FLDPQ (%s), (F%d, F%d)", bandEntry, v, v+1)
		})
		u.Op("ADD $%d, %s", gen.LineBytes, bandRows)
	})
}

// eachTable runs body for each table, and moves on to its four columns.
func (u band) eachTable(body func()) {
	u.Op("MOVD %s, %s", bandTables, bandTable)
	u.Op("MOVD $%d, %s", gen.BandTables, bandLeft)
	u.Consume(bandLeft, 1, func() {
		body()
		u.Op("ADD $%d, %s", gen.TableBytes, bandTable)
		u.Op("ADD $%d, %s", 16*u.size(), bandValues)
		u.Op("ADD $%d, %s", 4*gen.LineBytes, bandColumns)
	})
}

// inQuarters runs body on the entries that differ only in the code of one column.
// They lie so many lines apart, from bandEntry on.
func (u band) inQuarters(column int, body func(apart int)) {
	u.Op("MOVD %s, %s", bandTable, bandEntry)
	u.Op("MOVD $%d, %s", 1<<(2*column), bandLines)
	u.Consume(bandLines, 1, func() {
		body(1 << (2 * column))
		u.Op("ADD $%d, %s", gen.LineBytes, bandEntry)
	})
}

func (u band) value(column, code, v int) {
	u.load(fmt.Sprintf("%d(%s)", (4*column+code)*u.size(), bandValues), v, true)
}

func (u band) dots() {
	const sums, entries, line, value = 0, 8, 16, 18
	u.begin("bandDots")
	u.eachRow(func(entry func(table, v int)) {
		u.loadLine(bandRows, 0, line)
		for table := range gen.BandTables {
			entry(table, entries)
			u.addLines(entries, entries, line)
			u.Op("FSTPQ (F%d, F%d), (%s)", entries, entries+1, bandEntry)
		}
	})
	u.eachTable(func() {
		for column := 3; column >= 0; column-- {
			for v := range 8 {
				u.Zero(sums + v)
			}
			u.inQuarters(column, func(apart int) {
				for code := range 4 {
					u.loadLine(bandEntry, code*apart, entries+2*code)
					u.addLines(sums+2*code, sums+2*code, entries+2*code)
				}
				u.addLines(entries, entries, entries+2)
				u.addLines(entries+4, entries+4, entries+6)
				u.addLines(entries, entries, entries+4)
				u.storeLine(entries, bandEntry, 0)
			})
			u.loadLine(bandColumns, column, line)
			for code := range 4 {
				u.value(column, code, value)
				u.MulAddLane(u.t, line, sums+2*code, value, 0)
				u.MulAddLane(u.t, line+1, sums+2*code+1, value, 0)
			}
			u.storeLine(line, bandColumns, column)
		}
	})
}

func (u band) axpys() {
	const terms, sum, line, value = 0, 8, 16, 18
	u.begin("bandAxpys")
	u.eachTable(func() {
		u.Zero(sum)
		u.Zero(sum + 1)
		u.storeLine(sum, bandTable, 0)
		for column := range 4 {
			u.loadLine(bandColumns, column, line)
			for code := range 4 {
				u.value(column, code, value)
				u.MulLane(u.t, terms+2*code, line, value, 0)
				u.MulLane(u.t, terms+2*code+1, line+1, value, 0)
			}
			u.inQuarters(column, func(apart int) {
				u.loadLine(bandEntry, 0, line)
				for code := range 4 {
					u.addLines(sum, line, terms+2*code)
					u.storeLine(sum, bandEntry, code*apart)
				}
			})
		}
	})
	u.eachRow(func(entry func(table, v int)) {
		entry(0, sum)
		for table := 1; table < gen.BandTables; table++ {
			entry(table, line)
			u.addLines(sum, sum, line)
		}
		u.loadLine(bandRows, 0, line)
		u.addLines(sum, sum, line)
		u.storeLine(sum, bandRows, 0)
	})
}
