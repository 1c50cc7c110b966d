//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// processors lists the CPUs, slowest first.
var processors = []*processor{&portable, &neon, &dotProduct}

// Every arm64 CPU that Go runs on has NEON.
var neon = processor{name: "neon", base: &portable, fill: fillNEON}

func fillNEON(t *Table) {
	// A pair of registers counts as one vector.
	double := Tile{Rows: 4, Cols: 12, Lanes: 4, Depth: 256, Block: 1 << 16}
	single := Tile{Rows: 4, Cols: 24, Lanes: 8, Depth: 256, Block: 1 << 17}
	multiply64, widen32 := stripOf(double, tile64NEON), stripOf(single, widenTile32NEON)
	t.Float64 = finishPanels(Products[float64]{
		Tile: double, Multiply: multiply64,
		pack: pack64NEON, centre: centre64NEON, tally: tally64NEON, mix: mix64NEON, axpyEach: axpyEach64NEON,
		transpose: transpose64NEON, turned: 4,
		dot: dot64NEON, dot4: dotFour64NEON, axpy: axpy64NEON, axpy4: axpyFour64NEON, scale: scale64NEON,
	})
	t.Float32 = finishPanels(Products[float32]{
		Tile: single, Multiply: stripOf(single, tile32NEON),
		pack: pack32NEON, tally: tally32NEON, mix: mix32NEON, axpyEach: axpyEach32NEON,
		transpose: transpose32NEON, turned: 4,
		dot: dot32NEON, dot4: dotFour32NEON, axpy: axpy32NEON, axpy4: axpyFour32NEON, scale: scale32NEON,
	})
	t.Bytes = Bytes{Tile: single, Group: 1, Multiply: widen32, pack: packBytesNEON}
	t.Sliced = Sliced{
		multiply: [2][3]slicedFunc{
			{slicedWide64NEON, slicedNarrow64NEON, slicedCommon64NEON},
			{slicedWide32NEON, slicedNarrow32NEON, slicedCommon32NEON},
		},
		turn: [2]turnFunc{turnLines64NEON, turnLines32NEON},
	}
	t.Skinny = Skinny{
		lanes:     4,
		group:     8,
		dot:       [4]tileFunc{dotFloat64NEON, dotFloat32NEON, dotUint8NEON, dotInt8NEON},
		axpy:      [4]tileFunc{axpyFloat64NEON, axpyFloat32NEON, axpyUint8NEON, axpyInt8NEON},
		plainDot:  dotFloat64NEON,
		plainAxpy: axpyFloat64NEON,
		moments:   [4]momentsFunc{momentsFloat64NEON, momentsFloat32NEON, momentsUint8NEON, momentsInt8NEON},
		gather:    [2]sparseFunc{gatherFloat64NEON, gatherFloat32NEON},
		scatter:   [2]sparseFunc{scatterFloat64NEON, scatterFloat32NEON},
	}
	t.Single = Single{
		lanes: 4, dot: dotSingleNEON, axpy: axpySingleNEON,
		narrow: [2]narrowFunc{narrowFloat64NEON, narrowFloat32NEON},
	}
	t.Packed64, t.Packed32 = Packed[float64]{bandDots64NEON, bandAxpys64NEON}, Packed[float32]{bandDots32NEON, bandAxpys32NEON}
	t.Reflect = Reflect{reflectRowsNEON, reflectColumnsNEON}
	t.Factor = Factor{
		Short: 1024, Cached: 3 << 20,
		sweep:     [3]pass{sweep0NEON, sweep1NEON, sweep2NEON},
		symmetric: [3]pass{0: symmetric0NEON, 2: symmetric2NEON},
		gather:    gatherNEON,
		quartet:   quartetNEON, QuartetWidth: 12,
	}
	t.Secular = Secular{lanes: 4, sums: sumsNEON, quotients: quotientsNEON, product: productNEON}
	t.Pairwise = Pairwise{expNEON, addMinNEON}
	t.Neural = Neural{adam: adamNEON, rectify: rectifyNEON, gate: gateNEON, standardizeBytes: standardizeBytesNEON}
	t.Digits = Digits{Pairs: vectorPairs, decimals: vectorDecimals}
}

var dotProduct = processor{name: "neon+dotprod", base: &neon, fill: fillDotProduct, needs: []*bool{&cpu.ARM64.HasASIMDDP}}

func fillDotProduct(t *Table) {
	t.Bytes = Bytes{Tile: t.Float32.Tile, Group: 4, Multiply: stripOf(t.Float32.Tile, quadTileNEON), pack: packQuadsNEON}
}
