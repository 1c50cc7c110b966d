package kernel

// sweepRows is how many rows a packing kernel walks side by side, while it
// prefetches as many more.
const sweepRows = 8

// PanelStep returns the distance between panels of k rows. The spare row keeps
// the panels from sharing cache sets.
func (t Tile) PanelStep(k int) int { return (k + 1) * t.Cols }

// PackedLen returns the number of elements that k × n take once packed.
func (t Tile) PackedLen(k, n int) int { return RoundUp(n, t.Cols) / t.Cols * t.PanelStep(k) }

// Column returns the place of column j in the first of k packed rows.
func (t Tile) Column(k, j int) int { return j/t.Cols*t.PanelStep(k) + j%t.Cols }

// Pack packs the k × n matrix src.
func (t *Products[F]) Pack(dst []F, k, n int, src []F, stride int) {
	_, _ = dst[t.PackedLen(k, n)-1], src[(k-1)*stride+n-1]
	for p := 0; p < k; p += sweepRows {
		t.pack(min(sweepRows, k-p), n, src[p*stride:], stride, dst[p*t.Cols:], t.PanelStep(k))
	}
}

// PackCentred packs the k × n matrix (src(p, j) - shift[j]) · scale[p].
func PackCentred(t *Products[float64], dst []float64, k, n int, src []float64, stride int, shift, scale []float64) {
	_, _, _, _ = dst[t.PackedLen(k, n)-1], src[(k-1)*stride+n-1], shift[n-1], scale[k-1]
	for p := 0; p < k; p += sweepRows {
		t.centre(min(sweepRows, k-p), n, src[p*stride:], stride, dst[p*t.Cols:], t.PanelStep(k), shift, scale[p:])
	}
}

// PackTransposed packs the transpose of the n × k matrix src.
func (t *Products[F]) PackTransposed(dst []F, k, n int, src []F, stride int) {
	_, _ = dst[t.PackedLen(k, n)-1], src[(n-1)*stride+k-1]
	for j := 0; j < RoundUp(n, t.Lanes); j += t.turned {
		to, cols, done := dst[t.Column(k, j):], min(t.turned, n-j), 0
		if cols == t.turned {
			done = k &^ 3
			t.transpose(done, src[j*stride:], stride, to, t.Cols)
		}
		for p := done; p < k; p++ {
			row := to[p*t.Cols:][:t.turned]
			clear(row)
			for i := range cols {
				row[i] = src[(j+i)*stride+p]
			}
		}
	}
}

// Tally holds weighted column sums about an origin, with d = x - Origin.
type Tally struct {
	Origin  []float64
	Sum     []float64 // Σ w d
	Squares []float64 // Σ w d²
	Varies  []float64 // not 0 if any w d was not 0, even if its square underflowed
}

// NewTally returns an empty tally of n columns.
func NewTally(n int) *Tally {
	const widest = 8 // the kernels update whole vectors
	column := func() []float64 { return make([]float64, n, RoundUp(n, widest)) }
	return &Tally{column(), column(), column(), column()}
}

// Clear sets the sums to 0.
func (t *Tally) Clear() {
	clear(t.Sum)
	clear(t.Squares)
	clear(t.Varies)
}

// Tally adds to dst, in float64, one row of src for each weight.
func (t *Products[F]) Tally(dst *Tally, src []F, stride int, weights []float64) {
	k, n := len(weights), len(dst.Origin)
	_ = src[(k-1)*stride+n-1]
	for p := 0; p < k; p += sweepRows {
		t.tally(min(sweepRows, k-p), n, src[p*stride:], stride, weights[p:], dst.Origin, dst.Sum, dst.Squares, dst.Varies)
	}
}
