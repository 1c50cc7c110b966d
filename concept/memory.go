package concept

import (
	"cmp"

	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// size is that of a matrix of ratings. Its fields are floats, so that products
// cannot overflow, and its methods return bytes.
type size struct{ rows, cols, entries float64 }

func sizeOf(a *entries) size { return size{float64(a.Rows), float64(a.Cols), float64(a.Stored())} }

// pattern is what says which entries are rated, values what they are, and whole both.
func (s size) pattern() float64 { return 4*s.entries + 8*s.rows }
func (s size) values() float64  { return 8 * s.entries }
func (s size) whole() float64   { return s.pattern() + s.values() }

// split is what the function of that name makes.
func (s size) split(share float64) float64 { return (1+share)*s.whole() + 8*s.rows }

// audition is a split with its preprocessed values, and an order of the rows.
func (s size) audition(preprocessed bool) float64 {
	if preprocessed {
		return s.split(auditionShare) + s.values() + 16*s.rows
	}
	return s.split(auditionShare) + 8*s.rows
}

// placed is the coordinates in k concepts, and the lengths and biases of both sides.
func (s size) placed(k int) float64 { return 8 * (float64(k+2)*s.rows + 3*s.cols) }

// model is the arrays of a model, its pattern aside.
func (s size) model(k int) float64 { return s.placed(k) + convention.ModelMemory(k, int(s.cols)) }

// placing is the model, with the weights and the lengths that place its rows.
func (s size) placing(k int) float64 { return s.model(k) + 8*(s.rows+float64(2*k+8)*s.cols) }

// placingScratch is what one thread takes for that: it centres dense rows some at a time.
func placingScratch(schema matrix.Schema) float64 {
	if schema.Sparse {
		return 16 * float64(schema.Cols)
	}
	return 8 * float64(schema.Cols) * float64(2+min(schema.Rows, 24))
}

// alternating is a fit of k factors: the ratings by row and by column, and for
// each side its factors, features and the copies that an SVD pads. Each fold of
// the validation has ratings and columns of its own.
func (s size) alternating(k, folds int) float64 {
	padded, n := float64(k+8), float64(folds)
	ratings := s.values() + s.whole() + 8*s.cols
	return ratings + n*(s.split(validationShare)+s.whole()+8*float64(k+2)*s.cols) + 8*padded*(5*s.rows+6*s.cols)
}

// implicit is a fit of k factors to implicit feedback, whose tuning keeps one split and some earlier fits.
func (s size) implicit(k int) float64 {
	return s.alternating(k, 1) + s.values() + s.split(auditionShare) - s.split(validationShare) + s.catalogue(k) + 24*float64(k)*s.cols
}

// folds bounds the splits that validation makes. A row gives up all but one rating.
func (s size) folds() int {
	if validationShare*(s.entries-s.rows) > 2*enoughTested {
		return 1
	}
	return mostValidations
}

// evaluating is the unseen entries, the baselines and their ordered lists.
func (s size) evaluating(test size) float64 {
	return test.whole() + 24*test.rows + s.alternating(0, 0) + 3*itemBytes*s.cols
}

// itemBytes is the size of an [Item].
const itemBytes = 48

// Need returns a Memory that is enough to fit a matrix of a schema, which stores
// so many entries. It errs on the high side; under Energy it is a guess.
func (o Options) Need(schema matrix.Schema, stored int) float64 {
	s := size{float64(schema.Rows), float64(schema.Cols), float64(stored)}
	o, _ = o.forDocuments(schema)
	need := s.pattern() + o.fitting(schema, s)
	if !schema.Sparse || schema.Element != matrix.Float64 || o.Zeros == ZerosUnrated || o.Implicit {
		need += s.values()
	}
	if o.Preprocess != (matrix.Preprocess{}) {
		need += s.values() + 8*s.rows
	}
	return need + nameBytes*float64(len(schema.Names)+min(len(schema.LabelNames), 1)*schema.Rows)
}

// nameBytes is what a model's list of names takes for each, with the copies that
// saving and showing it make.
const nameBytes = 80

// fitting returns the peak of a fit beside its rated, preprocessed entries.
func (o Options) fitting(schema matrix.Schema, s size) float64 {
	side, p := min(schema.Rows, schema.Cols), o.problem()
	if o.PredictRatings {
		return s.alternating(min(cmp.Or(o.K, defaultFactors), side), s.folds())
	}
	if o.Implicit {
		return s.implicit(min(cmp.Or(o.K, implicitFactors), side))
	}
	k, choosing := min(cmp.Or(o.K, mostConcepts), side), 0.0
	if o.K == 0 && o.Energy == 0 {
		p.K, choosing = k, s.audition(o.Preprocess != matrix.Preprocess{})
	}
	return max(choosing+solve.Memory(p, schema), s.placing(k)+placingScratch(schema))
}

// Need is [Options.Need] for [Rated], [Split] and [Model.Evaluate] together, on
// test ratings that are no more than those of the fit.
func (o EvaluateOptions) Need(schema matrix.Schema, stored int) float64 {
	s := size{float64(schema.Rows), float64(schema.Cols), float64(stored)}
	return s.whole() + s.split(1) + s.evaluating(s) + s.lists(o.Top) + s.catalogue(mostConcepts)
}

// lists is a batch of lists, which grow by copying.
func (s size) lists(top int) float64 {
	return 2 * itemBytes * batchOfLists * min(float64(top), s.cols)
}

// catalogue is that of k concepts, with what it takes to sort it.
func (s size) catalogue(k int) float64 { return float64(12*k+40) * (s.cols + shelfWidth) }

// deskBytes is a desk, without its lists.
func deskBytes(k int) float64 { return 4 * batchOfLists * float64(shelfWidth+k+32) }

// listedBytes is an item as a candidate, in a [List], and as a line of a table.
const listedBytes = 8 * itemBytes
