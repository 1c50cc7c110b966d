package onnx

import (
	"math"

	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/matrix"
)

// steps returns the variables of the rows x, and which rows pass the filters, or ""
// if there are none.
func (g *graph) steps(x value, o steps.Outline) (variables, passes value) {
	counted := func() value { return g.pick(x, o.Counted) }
	positives := func(x value) value { return g.sum(g.count(g.op("Greater", x, g.scalar(0)))) }
	require := func(condition value) {
		if passes != "" {
			condition = g.op("And", passes, condition)
		}
		passes = condition
	}
	if o.MinGenes > 0 {
		require(g.op("GreaterOrEqual", positives(x), g.scalar(float64(o.MinGenes))))
	}
	if o.MaxGenes > 0 {
		require(g.op("Less", positives(counted()), g.scalar(float64(o.MaxGenes))))
	}
	if o.Mitochondrial != nil {
		require(g.op("Less", g.divide(g.sum(g.pick(x, o.Mitochondrial)), g.sum(counted())), g.scalar(o.MaxMito)))
	}
	y := g.pick(x, o.Kept)
	switch {
	case o.Normalize == matrix.NormTotal:
		y = g.op("Mul", g.divide(y, g.sum(counted())), g.scalar(steps.Total))
	case o.Hellinger:
		y = g.op("Sqrt", g.divide(y, g.sum(counted())))
	case o.CLR:
		logs := func(x value) value { return g.op("Log", g.op("Add", x, g.scalar(o.Pseudocount))) }
		y = g.op("Sub", logs(y), g.opWith("ReduceMean", integers("axes", 1), logs(counted())))
	}
	if o.Log1p { // ln u + (y - (u - 1))/u makes up for the rounding of u = 1 + y
		one := g.scalar(1)
		u := g.op("Add", y, one)
		y = g.op("Add", g.op("Log", u), g.op("Div", g.op("Sub", y, g.op("Sub", u, one)), u))
	}
	if o.IDF != nil {
		y = g.op("Mul", y, g.vector(o.IDF))
	}
	if o.Normalize == matrix.NormL2 {
		y = g.unit(y)
	}
	if o.Low != nil {
		y = g.op("Min", g.op("Max", y, g.bounds(o.Low)), g.bounds(o.High))
	}
	return y, passes
}

// pick returns some columns, or all for nil.
func (g *graph) pick(x value, columns []int) value {
	if columns == nil {
		return x
	}
	return g.opWith("Gather", integer("axis", 1), x, g.indices(columns...))
}

func (g *graph) sum(x value) value { return g.op("ReduceSum", x, g.indices(1)) }

// count turns truth into 1.
func (g *graph) count(truths value) value { return g.opWith("Cast", integer("to", float32s), truths) }

// divide leaves a row as it is if its size is 0.
func (g *graph) divide(x, sizes value) value {
	return g.op("Div", x, g.op("Add", sizes, g.count(g.op("Equal", sizes, g.scalar(0)))))
}

// unit brings rows to length 1, by way of their largest entries so that no square overflows.
func (g *graph) unit(x value) value {
	x = g.divide(x, g.opWith("ReduceMax", integers("axes", 1), g.op("Abs", x)))
	return g.divide(x, g.opWith("ReduceL2", integers("axes", 1), x))
}

// bounds adds limits, of which those beyond float32 are as good as its ends.
func (g *graph) bounds(limits []float64) value {
	within := make([]float64, len(limits))
	for j, limit := range limits {
		within[j] = max(-math.MaxFloat32, min(limit, math.MaxFloat32))
	}
	return g.vector(within)
}
