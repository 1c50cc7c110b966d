package main

// spacing writes a sum of the secular equation. It holds the constants of
// δ = (d - origin)(alpha d + beta) - offset, which is either form of the distance
// from a kernel.Root. The results gather in V0 and on, a pair of registers each.
type spacing struct{ unit }

const rootOrigin, rootAlpha, rootBeta, rootOffset = 28, 29, 30, 31

func secular(u unit) {
	const weight, q = 8, 9
	s := spacing{u}
	s.begin("sums", "func(d, z []float64, r Root) (value, slope float64)", "d", "z")
	s.sum(2, 2, func(v int) {
		s.quotient(q, weight, v)
		s.MulAdd(s.t, v, q, weight)
		s.MulAdd(s.t, pair+v, q, q)
	})

	s.begin("quotients", "func(dst, d, z []float64, r Root) (squares float64)", "d", "z", "dst")
	s.sum(1, 3, func(v int) {
		s.quotient(q, weight, v)
		s.store(q, at("R2", v), false)
		s.MulAdd(s.t, v, q, q)
	})

	const root, pole, difference, sum = 8, 9, 10, 11
	s.begin("product", "func(d, origins, offsets []float64, r Root) (product float64)", "d", "origins", "offsets")
	s.Op("FMOVD $(1.0), F0")
	s.spread(0)
	s.Or(1, 0, 0)
	s.each(3, func(v int) {
		s.factors(difference, sum, at("R1", v))
		s.load(at("R2", v), root, false)
		s.MulAdd(s.t, root, difference, sum)
		s.factors(difference, sum, at("R0", v))
		s.Mul(s.t, pole, difference, sum)
		s.Div(s.t, root, root, pole)
		s.Mul(s.t, v, v, root)
	})
	s.Mul(s.t, 0, 0, 1)
	s.MulLane(s.t, 0, 0, 0, 1)
	s.store(0, s.Result(0), true)
}

func (s spacing) begin(stem, signature string, slices ...string) {
	s.beginLoop(stem, signature, slices...)
	s.load(s.Field("r", "Origin"), rootOrigin, true)
	s.load(s.Field("r", "Offset"), rootOffset, true)
	s.Op("FMOVD $(1.0), F0")
	s.Zero(1)
	s.Op("MOVBU %s, R7", s.Field("r", "Squared"))
	s.Op("CMP $0, R7")
	s.Op("FCSELD NE, F0, F1, F%d", rootAlpha)
	s.Op("FCSELD NE, F%d, F0, F%d", rootOrigin, rootBeta)
	for v := rootOrigin; v <= rootOffset; v++ {
		s.spread(v)
	}
}

// factors finds the two factors for the poles at from.
func (s spacing) factors(difference, sum int, from string) {
	s.load(from, difference, false)
	s.Or(sum, rootBeta, rootBeta)
	s.MulAdd(s.t, sum, difference, rootAlpha)
	s.Sub(s.t, difference, difference, rootOrigin)
}

// quotient loads the numbered vector of z, and divides it by its distances.
func (s spacing) quotient(q, weight, v int) {
	const difference, sum = 10, 11
	s.factors(difference, sum, at("R0", v))
	s.load(at("R1", v), weight, false)
	s.Negate(s.t, q, rootOffset)
	s.MulAdd(s.t, q, difference, sum)
	s.Div(s.t, q, weight, q)
}

// sum runs body over the slices, and returns what it adds up.
func (s spacing) sum(results, slices int, body func(v int)) {
	for v := range pair * results {
		s.Zero(v)
	}
	s.each(slices, body)
	for i := range results {
		s.AddPairs(s.t, 0, pair*i, pair*i+1)
		s.AddPairs(s.t, 0, 0, 0)
		s.store(0, s.Result(i), true)
	}
}
