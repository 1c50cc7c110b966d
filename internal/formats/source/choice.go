package source

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// MaxReadings is the most sheets or arrays that a stop offers.
const MaxReadings = 12

// Offer returns the readings by which an option chooses one of the named things as the data.
func Offer(option string, names ...string) (readings []matrix.Reading) {
	for _, name := range names[:min(len(names), MaxReadings)] {
		readings = append(readings, matrix.Reading{If: fmt.Sprintf("%q is the data", name), Use: "Options." + option + " " + run.Word(name)})
	}
	return readings
}

// AskWhichArray returns the stop at a file that has several matrices among the described arrays.
func (in Input) AskWhichArray(described, matrices []string) error {
	saw := fmt.Sprintf("%s holds several arrays: %s", in.Name, columns.List(described))
	if matrices == nil {
		return fmt.Errorf("%s; choose one with Options.Array", saw)
	}
	return &matrix.AmbiguityError{Saw: saw, Readings: Offer("Array", matrices...)}
}

// OnlyMatrix returns the remark on the one of a file's arrays that was read.
func (in Input) OnlyMatrix(arrays []string, chosen string) matrix.Remark {
	return matrix.Decision.Remark("array-chosen", "%s: of its arrays %s, only %q is a matrix, and is read; Options.Array chooses another", in.Name, columns.List(arrays), chosen)
}
