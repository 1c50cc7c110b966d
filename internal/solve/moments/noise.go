package moments

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// Noise describes what narrow products leave in one column's part of a scatter.
// The scatter is that of the rows X + E, and then off by F. All entries of E, and
// of the upper triangle of F, are independent, with a mean of 0.
type Noise struct {
	Entry float64 // bounds the variance of the column's entries of E
	Sum   float64 // entry (i, j) of F has a variance of at most Sumᵢ Sumⱼ
	Bias  float64 // bounds what EᵀE adds to the diagonal, beyond what was taken off
	// Excess is the diagonal entry's measured error.
	Excess float64
}

// OfShorts reports whether any of the noise comes from integers.
func (n Noise) OfShorts() bool { return n.Bias > 0 }

// singleRounding is the root mean square of the relative error in rounding to
// float32: that of a step, 2⁻²³/√12, times that of 1/x over a binade.
const singleRounding = 0.74 * eps32 / 3.46

// ditherVariance is the mean variance of dithered rounding, in squared steps. It
// is f(1 - f) for a value with the fraction f, so between 0 and ¼.
const ditherVariance = 1.0 / 6

// segmentNoise returns the noise of a column with a sum of squares in a segment
// of so many rows, where step is the value of the integer 1.
func segmentNoise(p Precision, rows int, squares, step float64) Noise {
	n := Noise{Entry: singleRounding * singleRounding * squares}
	if p == Short {
		n.Entry += step * step / 4
		n.Bias = float64(rows) * step * step * ditherVariance
		return n
	}
	// Addition p of a run of k rounds a sum that has grown to p/k of its last
	// value, which gives k/3 variances. The runs share the squares, and are added
	// up in the same way.
	depth := min(kernel.Active.Float32.Depth, rows)
	runs := float64(rows) / float64(depth)
	n.Sum = singleRounding * squares * math.Sqrt((1+float64(depth)/3)/runs+runs/3)
	return n
}

// add takes in the noise of an independent segment.
func (n *Noise) add(other Noise) {
	n.Entry, n.Sum, n.Bias = max(n.Entry, other.Entry), math.Hypot(n.Sum, other.Sum), n.Bias+other.Bias
}

// mergeNoise adds the noise of two passes. They may have had the same rows and
// seeds, so their errors are not taken to be independent.
func mergeNoise(all, other []Noise) []Noise {
	if all == nil {
		return slices.Clone(other)
	}
	for j, n := range other {
		all[j] = Noise{all[j].Entry + n.Entry, all[j].Sum + n.Sum, all[j].Bias + n.Bias, all[j].Excess + n.Excess}
	}
	return all
}

// Predict returns the noise that a precision would leave in a pass over rows of a
// type, if the columns' centred squares are spread evenly over them.
func Predict(p Precision, element matrix.Element, rows int, squares []float64) []Noise {
	size := min(rows, newPlan(len(squares), Options{Element: element}).segmentRows)
	segments, all := float64(rows)/float64(size), make([]Noise, len(squares))
	for j, total := range squares {
		n := segmentNoise(p, size, total/segments, math.Sqrt(total/segments)/(longest*15/16))
		all[j] = Noise{Entry: n.Entry, Sum: n.Sum * math.Sqrt(segments), Bias: n.Bias * segments}
	}
	return all
}

// verify holds the noise against the one part of the scatter whose true values
// are known, the diagonal. That is also the part that rounds the worst, because
// its terms are all positive. Where the errors are larger than was modelled, as
// they are when a few rows outweigh the rest, the noise grows to match: in all
// columns by a quantile, and in each by its own.
func verify(noise []Noise, squares []float64, rounding float64) {
	const quantile, normal = 0.8, 1.28 // so many standard normal values are smaller than that
	unexplained, scores := make([]float64, len(noise)), []float64{}
	for j, n := range noise {
		entries := 2 * math.Sqrt(n.Entry) * math.Sqrt(squares[j]) // the standard deviation of 2XᵀE
		beyond := math.Abs(n.Excess) - n.Bias - rounding*squares[j]
		if unexplained[j] = beyond - 5*entries; n.Sum > 0 {
			scores = append(scores, beyond/n.Sum)
		}
	}
	growth := 1.0
	if slices.Sort(scores); len(scores) > 0 {
		growth = max(1, scores[int(quantile*float64(len(scores)))]/normal)
	}
	for j := range noise {
		noise[j].Sum = max(growth*noise[j].Sum, unexplained[j]/2)
	}
}
