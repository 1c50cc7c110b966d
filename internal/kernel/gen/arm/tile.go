package main

import "fmt"

// tile writes a kernel.neonTile. V0 to V23 hold the sums, V24 to V29 a row of
// b, and V30 and V31 the entries of a in turn.
type tile struct {
	unit
	out   unit // the type of c
	name  string
	bytes bool // each word holds four bytes
}

const (
	tileA, tileB, tileC          = "R0", "R1", "R2"
	tileAStep, tileBStep, tileCs = "R3", "R4", "R5"
	tileK, tileCount             = "R6", "R7"
	firstOffset                  = 8 // R8 to R10 lead to the other rows of a
	firstColumn, firstEntry      = 24, 30
)

func (t tile) generate() {
	c := t.out.goType()
	t.begin(t.name, "func(pairs, k int, alpha "+c+", a []$, row1, row2, row3, aStep int, b []$, bStep int, beta "+c+", c []"+c+", cRow int)")
	t.get(t.Base("a"), tileA)
	t.get(t.Base("b"), tileB)
	t.get(t.Base("c"), tileC)
	t.get(t.Arg("k"), tileK)
	t.getBytes("aStep", tileAStep)
	t.getBytes("bStep", tileBStep)
	t.out.getBytes("cRow", tileCs)
	for i := 1; i < tileRows; i++ {
		t.getBytes(fmt.Sprint("row", i), fmt.Sprint("R", firstOffset+i-1))
	}
	t.get(tileC, "R11")
	for range tileRows {
		for offset := 0; offset <= panelVectors*16*t.out.size()/t.size(); offset += 64 {
			t.Op("PRFM %d(R11), PLDL1KEEP", offset)
		}
		t.Op("ADD %s, R11", tileCs)
	}
	t.get(t.Arg("pairs"), tileCount)
	for vectors := panelVectors; vectors > 0; vectors -= pair {
		narrower := t.NewLabel()
		if vectors > pair {
			t.Op("CMP $%d, %s", vectors/pair, tileCount)
			t.Op("BLT %s", narrower)
		}
		t.accumulate(vectors)
		t.finish(vectors)
		if vectors > pair {
			t.Op("RET")
			t.Place(narrower)
		}
	}
}

func (t tile) accumulate(vectors int) {
	for i := range tileRows {
		for v := range vectors {
			t.Zero(i*panelVectors + v)
		}
	}
	t.Consume(tileK, 1, func() {
		for v := 0; v < vectors; v += pair {
			t.Op("FLDPQ %s, (F%d, F%d)", at(tileB, v), firstColumn+v, firstColumn+v+1)
		}
		entry := func(i int) {
			from := "(" + tileA + ")"
			if i > 0 {
				from += fmt.Sprintf("(R%d)", firstOffset+i-1)
			}
			t.load(from, firstEntry+i%2, true)
		}
		entry(0)
		for i := range tileRows {
			if i+1 < tileRows {
				entry(i + 1)
			}
			for v := range vectors {
				if t.bytes {
					t.DotBytesLane(i*panelVectors+v, firstColumn+v, firstEntry+i%2, 0)
				} else {
					t.MulAddLane(t.t, i*panelVectors+v, firstColumn+v, firstEntry+i%2, 0)
				}
			}
		}
		t.Op("ADD %s, %s", tileAStep, tileA)
		t.Op("ADD %s, %s", tileBStep, tileB)
	})
}

// finish updates c.
func (t tile) finish(vectors int) {
	const sum, old, alpha, beta = firstColumn, firstColumn + 1, firstEntry, firstEntry + 1
	out, overwrite := t.out, t.NewLabel()
	halves := out.size() / t.size()
	update := func(add bool) {
		for i := range tileRows {
			for v := range vectors * halves {
				from := i*panelVectors + v/halves
				switch {
				case t.bytes:
					t.WidenUnsigned(sum, from, v%2)
					from = sum
				case halves == 2:
					t.Widen(sum, from, v%2)
					from = sum
				}
				t.MulLane(out.t, sum, from, alpha, 0)
				if add {
					out.load(at(tileC, v), old, false)
					t.MulAddLane(out.t, sum, old, beta, 0)
				}
				out.store(sum, at(tileC, v), false)
			}
			t.Op("ADD %s, %s", tileCs, tileC)
		}
	}
	out.load(t.Arg("alpha"), alpha, true)
	out.load(t.Arg("beta"), beta, true)
	t.Op("FCMP%s $(0.0), F%d", out.t.Scalar(), beta)
	t.Op("BEQ %s", overwrite)
	update(true)
	t.Op("RET")
	t.Place(overwrite)
	update(false)
}
