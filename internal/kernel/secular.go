package kernel

// Root is a point λ, given by its offset from a nearby pole so that its
// distance δᵢ = dᵢ - λ to every pole has full relative accuracy. If Squared,
// the poles are the squares of the dᵢ, and λ = Origin² + Offset.
type Root struct {
	Origin, Offset float64
	Squared        bool
}

// Distance returns δ for the pole d.
func (r Root) Distance(d float64) float64 {
	if r.Squared {
		return (d-r.Origin)*(d+r.Origin) - r.Offset
	}
	return (d - r.Origin) - r.Offset
}

// Secular holds the sums of the secular equation. A kernel takes the whole
// vectors, and the loop of its twin goes on from there.
type Secular struct {
	lanes     int // a power of two
	sums      func(d, z []float64, r Root) (value, slope float64)
	quotients func(dst, d, z []float64, r Root) (squares float64)
	product   func(d, origins, offsets []float64, pole Root) float64
}

// Sums returns Σ zᵢ²/δᵢ and its derivative Σ zᵢ²/δᵢ².
func (k *Secular) Sums(d, z []float64, r Root) (value, slope float64) {
	n := len(d) & -k.lanes
	if n > 0 {
		value, slope = k.sums(borrow(d[:n]), borrow(z[:n]), r)
	}
	return r.addSums(value, slope, d[n:], z[n:len(d)])
}

// Quotients sets dst[i] = zᵢ/δᵢ and returns the sum of their squares.
func (k *Secular) Quotients(dst, d, z []float64, r Root) (squares float64) {
	n := len(d) & -k.lanes
	if n > 0 {
		squares = k.quotients(borrow(dst[:n]), borrow(d[:n]), borrow(z[:n]), r)
	}
	return r.addQuotients(squares, dst[n:len(d)], d[n:], z[n:len(d)])
}

// Product returns Π (λⱼ - pole)/(dⱼ - pole), where λⱼ is the root with
// origins[j] and offsets[j], and pole is a Root without an offset.
func (k *Secular) Product(d, origins, offsets []float64, pole Root) float64 {
	product, n := 1.0, len(d)&-k.lanes
	if n > 0 {
		product = k.product(borrow(d[:n]), borrow(origins[:n]), borrow(offsets[:n]), pole)
	}
	return pole.multiply(product, d[n:], origins[n:len(d)], offsets[n:len(d)])
}

func sums(d, z []float64, r Root) (value, slope float64) { return r.addSums(0, 0, d, z[:len(d)]) }

func quotients(dst, d, z []float64, r Root) float64 {
	return r.addQuotients(0, dst[:len(d)], d, z[:len(d)])
}

func product(d, origins, offsets []float64, pole Root) float64 {
	return pole.multiply(1, d, origins[:len(d)], offsets[:len(d)])
}

func (r Root) addSums(value, slope float64, d, z []float64) (float64, float64) {
	for i, pole := range d {
		q := z[i] / r.Distance(pole)
		value += q * z[i]
		slope += q * q
	}
	return value, slope
}

func (r Root) addQuotients(squares float64, dst, d, z []float64) float64 {
	for i, pole := range d {
		dst[i] = z[i] / r.Distance(pole)
		squares += dst[i] * dst[i]
	}
	return squares
}

func (r Root) multiply(product float64, d, origins, offsets []float64) float64 {
	for j, pole := range d {
		product *= (r.Distance(origins[j]) + offsets[j]) / r.Distance(pole)
	}
	return product
}
