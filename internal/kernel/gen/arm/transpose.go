package main

import "github.com/eckart-go/eckart/internal/kernel/gen/neon"

// transpose turns four rows into columns, a square of registers at a time. Each
// round of zips moves one bit from a row's number to a column's.
func transpose(u unit) {
	const rows = 4
	lanes := u.t.Lanes()
	u.begin(u.symbol("transpose"), "func(k int, a []$, stride int, dst []$, width int)")
	pointers := fourRows(u)
	u.get(u.Arg("k"), vectorLen)
	u.get(u.Base("dst"), vectorY)
	u.getBytes("width", vectorX)
	u.Consume(vectorLen, lanes, func() {
		for i, row := range pointers {
			u.Op("FMOVQ.P 16(%s), F%d", row, i)
		}
		from := 0
		for n := lanes; n > 1; n, from = n/2, from+rows {
			for v := range rows {
				source := from + v/lanes*lanes + v%lanes/2
				u.Lanewise([]string{"VZIP1", "VZIP2"}[v%2], neon.Integer(u.t), from+rows+v, source, source+lanes/2)
			}
		}
		for column := range lanes {
			for square := range rows / lanes {
				u.store(from+square*lanes+column, at(vectorY, square), false)
			}
			u.Op("ADD %s, %s", vectorX, vectorY)
		}
	})
}
