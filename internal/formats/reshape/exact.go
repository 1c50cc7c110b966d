package reshape

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// Long says which variables of a reader were stored with more digits than a float64 has.
type Long struct {
	Holds func(column int) bool
	// Name returns a variable as a value of Options.ID. It is nil if no option can name one.
	Name func(column int) string
}

// KeepDigits returns an unread reader that refuses long whole numbers which lie
// so close together that rounding them changes how they differ. The first block
// tells: if later values are far from it, the spread is large and rounding is harmless.
func KeepDigits(ctx context.Context, r source.Reader, long Long) (source.Reader, error) {
	checked := &digits{Reader: r, long: long}
	rewind := r.Abilities().Rewind
	if rewind == nil {
		return checked, nil
	}
	if _, err := checked.Next(ctx); err != nil {
		return nil, err
	}
	return r, rewind()
}

// Position returns where a variable of a reader lies in its file, from 0.
func Position(r source.Reader, column int) int {
	if v, ok := r.(*view); ok {
		return v.picker.Source(column)
	}
	return column
}

type digits struct {
	source.Reader
	long Long
	done bool
}

func (d *digits) Next(ctx context.Context) (matrix.Block, error) {
	b, err := d.Reader.Next(ctx)
	if err != nil || d.done {
		return b, err
	}
	d.done = true
	var crowded []int
	_, cols := b.Values.Dims()
	for j := range cols {
		if d.long.Holds(j) && isCrowded(b, j) {
			crowded = append(crowded, j)
		}
	}
	if crowded == nil {
		return b, nil
	}
	saw := fmt.Sprintf("%s: the column's whole numbers have more digits than the arithmetic keeps (they reach 2^53) and lie close together, "+
		"so their differences would be wrong; to analyse them, subtract the smallest from each first", d.Locate(0, crowded[0]))
	if d.long.Name == nil || len(crowded) == cols {
		return matrix.Block{}, errors.New(saw)
	}
	var names []string
	for _, j := range crowded {
		names = append(names, d.long.Name(j))
	}
	return matrix.Block{}, &matrix.AmbiguityError{Saw: saw, Readings: []matrix.Reading{{If: "they are times or identifiers", Use: "Options.ID " + strings.Join(names, ",")}}}
}

// isCrowded reports whether a column's values are all near or past 2^53, and
// spread over so little that rounding costs more than 4 bits above the usual.
func isCrowded(b matrix.Block, j int) bool {
	const share = 1.0 / 16
	low, high := math.Inf(1), math.Inf(-1)
	for i := range b.Len() {
		switch v := b.Values.At(i, j); {
		case math.Abs(v) < (1-share)*(1<<53):
			return false
		case !math.IsNaN(v):
			low, high = min(low, v), max(high, v)
		}
	}
	return low <= high && high-low < share*math.Abs(high)
}
