package steps

import "github.com/eckart-go/eckart/matrix"

// Outline is the arithmetic of a list, for another program to carry out in the order of [Known].
type Outline struct {
	matrix.Preprocess
	// The columns that a row's size is taken from, and the variables; nil for all.
	Counted, Kept []int
	// What the steps learnt; nil without them.
	Mitochondrial  []int
	IDF, Low, High []float64
}

// Filters reports whether rows may be left out.
func (o Outline) Filters() bool { return Filters(o.Preprocess) }

// Outline returns that of the steps, or the name of one that an outline cannot describe.
func (l List) Outline() (o Outline, lacking string) {
	for _, step := range l {
		switch step := step.(type) {
		case tfidf:
			o.IDF = step.IDF
		case clip:
			o.Low, o.High = step.low, step.high
		case minGenes, minCells, maxGenes, maxMito, total, hellinger, clr, log1p, chosen, topVariable, l2:
		default:
			return o, step.Name()
		}
	}
	p := l.Compile()
	o.Preprocess, o.Kept, o.Counted, o.Mitochondrial = l.Preprocess(), p.kept, marked(p.left, 0), marked(p.mitochondrial, 1)
	return o, ""
}

func marked(marks []uint8, mark uint8) (columns []int) {
	for j, own := range marks {
		if own == mark {
			columns = append(columns, j)
		}
	}
	return columns
}
