package kernel

var portable = processor{name: "portable", fill: fillPortable}

func fillPortable(t *Table) {
	// Eight sums and their six factors fit the registers of any 64-bit CPU.
	tile := Tile{Rows: 2, Cols: 4, Lanes: 4, Depth: 256, Block: 1 << 15}
	t.Float64, t.Float32 = portableProducts[float64](tile), portableProducts[float32](tile)
	t.Bytes = Bytes{Tile: tile, Group: 1, Multiply: multiply[float32, float64]}
	t.Skinny = portableSkinny
	t.Sliced = portableSliced
	t.Single = portableSingle
	t.Packed64, t.Packed32 = portablePacked[float64](), portablePacked[float32]()
	t.Reflect = Reflect{reflectRows, reflectColumns}
	t.Factor = Factor{
		Short: 64, Cached: 1 << 12, // leave what can be left to the matrix product
		sweep:     [3]pass{sweepTwin(0), sweepTwin(1), sweepTwin(2)},
		symmetric: [3]pass{0: symmetricTwin(0), 2: symmetricTwin(2)},
		gather:    func(s *RowStrip) { s.gather(s.From) },
		quartet:   quartetTwin, QuartetWidth: 2,
	}
	t.Secular = Secular{lanes: 1, sums: sums, quotients: quotients, product: product}
	t.Pairwise = Pairwise{exp, addMin}
	t.Neural = Neural{adam: adam, rectify: rectify, gate: gate, standardizeBytes: standardizeBytes}
	t.Digits = Digits{Pairs: pairs, decimals: noDecimals}
}

// portableSkinny also takes the columns that other tables leave over.
var portableSkinny = Skinny{
	lanes:     1,
	group:     Width,
	dot:       [4]tileFunc{dotTile[float64], dotTile[float32], dotTile[uint8], dotTile[int8]},
	axpy:      [4]tileFunc{axpyTile[float64], axpyTile[float32], axpyTile[uint8], axpyTile[int8]},
	plainDot:  dotTile[float64],
	plainAxpy: axpyTile[float64],
	moments:   [4]momentsFunc{momentsTile[float64], momentsTile[float32], momentsTile[uint8], momentsTile[int8]},
	gather:    [2]sparseFunc{gather[float64], gather[float32]},
	scatter:   [2]sparseFunc{scatter[float64], scatter[float32]},
}
