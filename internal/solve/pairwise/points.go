package pairwise

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// The functions of two rows x and y. A distance d enters K as -d²/2.
const (
	Linear     = "linear"      // x·y
	Cosine     = "cosine"      // x·y/(|x| |y|)
	RBF        = "rbf"         // exp(-γ |x - y|²)
	Poly       = "poly"        // (γ x·y + c)ᵈ
	Sigmoid    = "sigmoid"     // tanh(γ x·y + c)
	Euclidean  = "euclidean"   // |x - y|, which after centring is x·y
	BrayCurtis = "bray-curtis" // Σ|x - y|/Σ(x + y)
	Jaccard    = "jaccard"     // of the columns that either row has, the share that only one has
)

// Function gives the entries of K.
type Function struct {
	Name   string  `json:"function"`
	Gamma  float64 `json:"gamma,omitempty"`
	Degree int     `json:"degree,omitempty"`
	Coef0  float64 `json:"coef0,omitempty"`
	// Shift is taken from every entry. Centring undoes that, and cancels least if
	// it is their mean.
	Shift float64 `json:"shift"`
}

// Linear reports whether K is the Gram matrix of the prepared rows.
func (f Function) Linear() bool { return f.Name == Linear || f.Name == Cosine || f.Name == Euclidean }

// Counts reports whether the rows must be amounts: none negative, and not all zero.
func (f Function) Counts() bool { return f.Name == BrayCurtis || f.Name == Jaccard }

// Prepare changes a row, in place, into the form that [Points] hold.
func (f Function) Prepare(row []float64) {
	switch f.Name {
	case Cosine:
		if length := blas.Norm(row); length > 0 {
			for j := range row {
				row[j] /= length
			}
		}
	case Jaccard:
		for j, v := range row {
			row[j] = math.Ceil(min(v, 1))
		}
	}
}

// Points is prepared rows, and the [Matrix] of a function of them.
type Points struct {
	Function
	dense         *block // one of these two is nil
	sparse        *sparse
	cols, longest int       // the latter is the most entries of a sparse row
	sizes         []float64 // the part of an entry that one row decides
}

// NewPoints returns the points of prepared rows, which it shares. They are dense or sparse, and of float64.
func NewPoints(f Function, rows matrix.Matrix) *Points {
	n, cols := rows.Dims()
	p := &Points{Function: f, cols: cols, sizes: make([]float64, n)}
	p.dense, _ = rows.(*block)
	p.sparse, _ = rows.(*sparse)
	for i := range p.sizes {
		row := p.values(i)
		if p.longest = max(p.longest, len(row)); f.Counts() {
			p.sizes[i] = floats.Sum(row)
		} else if f.Name == RBF {
			p.sizes[i] = -f.Gamma * blas.Dot(row, row)
		}
	}
	return p
}

// Len returns the number of points.
func (p *Points) Len() int { return len(p.sizes) }

// values returns those that point i stores.
func (p *Points) values(i int) []float64 {
	if p.sparse == nil {
		return p.dense.Row(i)
	}
	_, values := p.sparse.Row(i)
	return values
}

// PanelBytes implements [Matrix]. A panel is copied before it is packed.
func (p *Points) PanelBytes(objects int) float64 {
	if p.sparse != nil {
		entries := func(objects int) float64 { return min(float64(objects)*float64(p.longest), float64(p.sparse.Stored())) }
		return SparsePanelBytes(objects, p.cols, entries(objects)+entries(min(objects, PanelCols)))
	}
	return 8 * float64(p.cols+2) * float64(objects+min(objects, PanelCols)+PieceRows)
}

// Panel implements [Matrix].
func (p *Points) Panel(objects []int, _ *[]float64) (Panel, error) {
	c := p.columns(objects)
	return func(dst *block, from int) { c.fill(dst, p, from) }, nil
}

// Trace implements [Matrix]. Rounding moves x·y by a few ε|x||y|, and a matrix of
// such errors has a norm of at most that multiple of Σ|x|².
func (p *Points) Trace() (trace, noise float64) {
	for i := range p.Len() {
		square := blas.Dot(p.values(i), p.values(i))
		entry, size := square, square
		switch p.Name {
		case RBF:
			entry, size = 1, 2*p.Gamma*square
		case Poly:
			entry = power(p.Gamma*square+p.Coef0, p.Degree)
			size = float64(p.Degree) * power(p.Gamma*square+math.Abs(p.Coef0), p.Degree)
		case Sigmoid:
			entry, size = math.Tanh(p.Gamma*square+p.Coef0), p.Gamma*square+math.Abs(p.Coef0)
		case BrayCurtis, Jaccard:
			entry, size = 0, 1
		}
		trace, noise = trace+(entry-p.Shift), noise+4*convention.Eps*size
	}
	return trace, noise
}

// SampleCols is the most columns of a sample.
const SampleCols = 64

// Sample calls use with the entries of each point with a few evenly spaced ones.
// There is a NaN where a point meets itself.
func (p *Points) Sample(ctx context.Context, use func(entries []float64)) error {
	n := p.Len()
	chosen := make([]int, min(n, SampleCols))
	for i := range chosen {
		chosen[i] = i * n / len(chosen)
	}
	columns, room := p.columns(chosen), matrix.NewDense[float64](PieceRows, len(chosen), nil)
	for from := 0; from < n && ctx.Err() == nil; from += PieceRows {
		piece := room.Slice(0, min(PieceRows, n-from), 0, room.Cols)
		columns.fill(piece, p, from)
		for i := range piece.Rows {
			if c, own := slices.BinarySearch(chosen, from+i); own {
				piece.Row(i)[c] = math.NaN()
			}
			use(piece.Row(i))
		}
	}
	return ctx.Err()
}

// pointColumns is some points, ready to meet many others.
type pointColumns struct {
	packed  *blas.Packed[float64]
	turned  *block  // for Bray-Curtis, which is no product
	holders *sparse // for sparse points: those that have each column
	sizes   []float64
}

func (p *Points) columns(objects []int) (c pointColumns) {
	for _, i := range objects {
		c.sizes = append(c.sizes, p.sizes[i])
	}
	if p.sparse != nil {
		c.holders = PickSparse(p.sparse, objects).Transpose()
		return c
	}
	rows := matrix.NewDense[float64](len(objects), p.cols, nil)
	for at, i := range objects {
		copy(rows.Row(at), p.dense.Row(i))
	}
	if p.Name == BrayCurtis {
		c.turned = rows.Transpose()
	} else {
		c.packed = blas.Prepack(blas.T, rows)
	}
	return c
}

// fill sets dst to the entries of the points of p from one on. A row of dst is the
// same bytes whichever others come with it.
func (c pointColumns) fill(dst *block, p *Points, from int) {
	loops, factor := &kernel.Active.Pairwise, 1.0
	switch p.Name {
	case RBF:
		factor = 2 * p.Gamma
	case Poly, Sigmoid:
		factor = p.Gamma
	}
	if c.packed != nil {
		blas.GemmPacked(1, factor, p.dense.Slice(from, from+dst.Rows, 0, p.cols), c.packed, 0, dst)
	}
	for i := range dst.Rows {
		row, size := dst.Row(i), p.sizes[from+i]
		if c.holders != nil {
			p.meet(row, from+i, factor, c.holders)
		} else if c.turned != nil {
			clear(row)
			for column, amount := range p.dense.Row(from + i) {
				if amount > 0 { // most are 0
					loops.AddMin(row, c.turned.Row(column), amount)
				}
			}
		}
		switch p.Name {
		case RBF:
			loops.Exp(row, c.sizes, size, p.Shift)
		case Poly:
			for j, v := range row {
				row[j] = power(v+p.Coef0, p.Degree) - p.Shift
			}
		case Sigmoid:
			for j, v := range row {
				row[j] = math.Tanh(v+p.Coef0) - p.Shift
			}
		case Jaccard:
			for j, shared := range row {
				d := 1 - shared/(size+c.sizes[j]-shared)
				row[j] = -d*d/2 - p.Shift
			}
		case BrayCurtis: // |x - y| = x + y - 2 min(x, y)
			for j, shared := range row {
				d := 1 - 2*shared/(size+c.sizes[j])
				row[j] = -d*d/2 - p.Shift
			}
		}
	}
}

func power(base float64, degree int) float64 {
	result := 1.0
	for ; degree > 0; degree, base = degree/2, base*base {
		if degree%2 == 1 {
			result *= base
		}
	}
	return result
}

// Placer multiplies the entries of new points with reference ones by weights.
type Placer struct {
	columns []pointColumns
	weights []*blas.Packed[float64]
}

// NewPlacer returns the placer for weights that have a column for each reference point.
func NewPlacer(reference *Points, weights *block) (p Placer) {
	for from := 0; from < reference.Len(); from += PanelCols {
		to := min(from+PanelCols, reference.Len())
		p.columns = append(p.columns, reference.columns(span(from, to)))
		p.weights = append(p.weights, blas.Prepack(blas.T, weights.Slice(0, weights.Rows, from, to)))
	}
	return p
}

// Place adds the products for a few points to dst, on one thread. They are sparse if the reference ones are.
func (p Placer) Place(dst *block, x *Points) {
	room := matrix.NewDense[float64](x.Len(), len(p.columns[0].sizes), nil)
	for at, c := range p.columns {
		entries := room.Slice(0, x.Len(), 0, len(c.sizes))
		c.fill(entries, x, 0)
		blas.GemmPacked(1, 1, entries, p.weights[at], 1, dst)
	}
}
