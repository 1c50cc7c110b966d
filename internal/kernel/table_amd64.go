//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// processors lists the CPUs, slowest first.
var processors = []*processor{&portable, &avx2, &zen, &avx512, &vnni}

var avx2 = processor{
	name: "avx2", base: &portable, fill: fillAVX2,
	needs: []*bool{&cpu.X86.HasAVX, &cpu.X86.HasAVX2, &cpu.X86.HasFMA, &cpu.X86.HasBMI1, &cpu.X86.HasBMI2},
}

func fillAVX2(t *Table) {
	double := Tile{Rows: 4, Cols: 12, Lanes: 4, Depth: 256, Block: 1 << 15}
	single := Tile{Rows: 4, Cols: 24, Lanes: 8, Depth: 256, Block: 1 << 16}
	if secondLevelCache() >= 1<<20 {
		double.Block, single.Block = 2*double.Block, 2*single.Block
	}
	t.Float64 = Products[float64]{
		Tile: double, Multiply: multiply64AVX2,
		pack: pack64AVX2, centre: centre64AVX2, tally: tally64AVX2, mix: mix64AVX2, axpyEach: axpyEach64AVX2,
		transpose: transpose64AVX2, turned: 4,
		dot: dot64AVX2, dot4: dotFour64AVX2, axpy: axpy64AVX2, axpy4: axpyFour64AVX2, scale: scale64AVX2,
	}
	t.Float32 = Products[float32]{
		Tile: single, Multiply: multiply32AVX2,
		pack: pack32AVX2, tally: tally32AVX2, mix: mix32AVX2, axpyEach: axpyEach32AVX2,
		transpose: transpose32AVX2, turned: 8,
		dot: dot32AVX2, dot4: dotFour32AVX2, axpy: axpy32AVX2, axpy4: axpyFour32AVX2, scale: scale32AVX2,
	}
	t.Bytes = Bytes{Tile: single, Group: 2, Multiply: multiplyPairsAVX2, pack: packPairsAVX2}
	t.Narrow = Narrow{Shorts: multiplyPairsAVX2, quantize: quantizeAVX2}
	t.Skinny = Skinny{
		lanes:     4,
		group:     4,
		dot:       [4]tileFunc{dotFloat64AVX2, dotFloat32AVX2, dotUint8AVX2, dotInt8AVX2},
		axpy:      [4]tileFunc{axpyFloat64AVX2, axpyFloat32AVX2, axpyUint8AVX2, axpyInt8AVX2},
		plainDot:  dotPlainAVX2,
		plainAxpy: axpyPlainAVX2,
		moments:   [4]momentsFunc{momentsFloat64AVX2, momentsFloat32AVX2, momentsUint8AVX2, momentsInt8AVX2},
		gather:    [2]sparseFunc{gatherFloat64AVX2, gatherFloat32AVX2},
		scatter:   [2]sparseFunc{scatterFloat64AVX2, scatterFloat32AVX2},
	}
	t.Sliced = Sliced{
		multiply: [2][3]slicedFunc{
			{slicedWide64AVX2, slicedNarrow64AVX2, slicedCommon64AVX2},
			{slicedWide32AVX2, slicedNarrow32AVX2, slicedCommon32AVX2},
		},
		turn: [2]turnFunc{turnLines64AVX2, turnLines32AVX2},
	}
	t.Single = Single{
		lanes: 4, dot: dotSingleAVX2, axpy: axpySingleAVX2,
		narrow: [2]narrowFunc{narrowFloat64AVX2, narrowFloat32AVX2},
	}
	t.Packed64, t.Packed32 = Packed[float64]{bandDots64AVX2, bandAxpys64AVX2}, Packed[float32]{bandDots32AVX2, bandAxpys32AVX2}
	t.Reflect = Reflect{reflectRowsAVX2, reflectColumnsAVX2}
	t.Factor = Factor{
		Short: 1024, Cached: 3 << 20,
		sweep:     [3]pass{sweep0AVX2, sweep1AVX2, sweep2AVX2},
		symmetric: [3]pass{0: symmetric0AVX2, 2: symmetric2AVX2},
		gather:    gatherAVX2,
		quartet:   quartetAVX2, QuartetWidth: 12,
	}
	t.Secular = Secular{lanes: 4, sums: sumsAVX2, quotients: quotientsAVX2, product: productAVX2}
	t.Pairwise = Pairwise{expAVX2, addMinAVX2}
	t.Neural = Neural{adam: adamAVX2, rectify: rectifyAVX2, gate: gateAVX2, standardizeBytes: standardizeBytesAVX2}
	t.Digits = Digits{Pairs: vectorPairs, decimals: vectorDecimals}
}

// The first two generations of Zen, family 17h, have one integer multiplier and
// three adders.
var zen = processor{name: "avx2+zen", base: &avx2, fill: fillZen, slower: family() != 0x17}

func fillZen(t *Table) {
	t.Narrow.Folded = multiplyFoldedAVX2
	t.Factor.Cached = 1 << 24 // its writes to memory cost little beside the reads
}

var avx512 = processor{
	name: "avx512", base: &avx2, fill: fillAVX512,
	needs: []*bool{&cpu.X86.HasAVX512F, &cpu.X86.HasAVX512DQ, &cpu.X86.HasAVX512BW, &cpu.X86.HasAVX512VL},
}

func fillAVX512(t *Table) {
	double := Tile{Rows: 8, Cols: 24, Lanes: 8, Depth: 256, Block: 1 << 16}
	single := Tile{Rows: 8, Cols: 48, Lanes: 16, Depth: 256, Block: 1 << 17}
	t.Float64 = Products[float64]{
		Tile: double, Multiply: multiply64AVX512,
		pack: pack64AVX512, centre: centre64AVX512, tally: tally64AVX512, mix: mix64AVX512, axpyEach: axpyEach64AVX2,
		transpose: transpose64AVX2, turned: 4,
		dot: dot64AVX512, dot4: dotFour64AVX512, axpy: axpy64AVX512, axpy4: axpyFour64AVX512, scale: scale64AVX512,
	}
	t.Float32 = Products[float32]{
		Tile: single, Multiply: multiply32AVX512,
		pack: pack32AVX512, tally: tally32AVX512, mix: mix32AVX512, axpyEach: axpyEach32AVX2,
		transpose: transpose32AVX2, turned: 8,
		dot: dot32AVX512, dot4: dotFour32AVX512, axpy: axpy32AVX512, axpy4: axpyFour32AVX512, scale: scale32AVX512,
	}
	t.Bytes = Bytes{Tile: single, Group: 2, Multiply: multiplyPairsAVX512, pack: packPairsAVX512}
	// Without VNNI, a multiply and an add of integers take both ports that float32 would use.
	t.Narrow = Narrow{}
	t.Skinny = Skinny{
		lanes:     8,
		group:     8,
		dot:       [4]tileFunc{dotFloat64AVX512, dotFloat32AVX512, dotUint8AVX512, dotInt8AVX512},
		axpy:      [4]tileFunc{axpyFloat64AVX512, axpyFloat32AVX512, axpyUint8AVX512, axpyInt8AVX512},
		plainDot:  dotFloat64AVX512,
		plainAxpy: axpyFloat64AVX512,
		moments:   [4]momentsFunc{momentsFloat64AVX512, momentsFloat32AVX512, momentsUint8AVX512, momentsInt8AVX512},
		gather:    [2]sparseFunc{gatherFloat64AVX512, gatherFloat32AVX512},
		scatter:   [2]sparseFunc{scatterFloat64AVX512, scatterFloat32AVX512},
	}
	t.Single = Single{
		lanes: 8, dot: dotSingleAVX512, axpy: axpySingleAVX512,
		narrow: [2]narrowFunc{narrowFloat64AVX512, narrowFloat32AVX512},
	}
	t.Factor = Factor{
		Short: 1024, Cached: 3 << 20,
		sweep:     [3]pass{sweep0AVX512, sweep1AVX512, sweep2AVX512},
		symmetric: [3]pass{0: symmetric0AVX512, 2: symmetric2AVX512},
		gather:    gatherAVX512,
		quartet:   quartetAVX512, QuartetWidth: 24,
	}
	t.Secular = Secular{lanes: 8, sums: sumsAVX512, quotients: quotientsAVX512, product: productAVX512}
	t.Pairwise = Pairwise{expAVX512, addMinAVX512}
}

var vnni = processor{name: "avx512+vnni", base: &avx512, fill: fillVNNI, needs: []*bool{&cpu.X86.HasAVX512VNNI}}

func fillVNNI(t *Table) {
	t.Bytes = Bytes{Tile: t.Float32.Tile, Group: 4, Multiply: multiplyQuadsVNNI, Bias: 128, pack: packQuadsVNNI}
	t.Narrow = Narrow{Shorts: multiplyPairsVNNI, quantize: quantizeAVX512}
}

// family returns the processor's, as AMD numbers them.
func family() uint32 {
	signature, _, _ := cpuid(1, 0)
	return signature>>8&0xf + signature>>20&0xff
}

// secondLevelCache returns its bytes on an Intel processor, and 0 on others. Intel
// lists it third, after the two of the first level.
func secondLevelCache() int {
	kind, shape, sets := cpuid(4, 2)
	if kind>>5&7 != 2 {
		return 0
	}
	ways, partitions, line := shape>>22+1, shape>>12&0x3ff+1, shape&0xfff+1
	return int(ways*partitions*line) * int(sets+1)
}
