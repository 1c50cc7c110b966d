package columnar

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// Decimal returns the float nearest to digits × 10^-scale.
func Decimal(digits *big.Int, scale int) float64 {
	if digits.BitLen() <= 53 && scale >= 0 && scale <= 22 { // both are exact, so one rounding
		return float64(digits.Int64()) / math.Pow10(scale)
	}
	value, _ := strconv.ParseFloat(fmt.Sprintf("%ve%d", digits, -scale), 64) // an overflow is infinite
	return value
}

// ZonedLayout is how a time with a zone is written as a label.
const ZonedLayout = "2006-01-02 15:04:05.999999999Z07:00"

// Guard turns a library's panic over a damaged file into an error. Defer it.
func Guard(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// Header returns a name for each label and variable that is to be written.
// These formats need them to differ.
func Header(schema matrix.Schema) ([]string, error) {
	names := table.Header(schema)
	if names == nil {
		names = columns.Numbered("V", schema.Cols)
	}
	sorted := slices.Sorted(slices.Values(names))
	for j := 1; j < len(sorted); j++ {
		if sorted[j] == sorted[j-1] {
			return nil, fmt.Errorf("two columns would be named %q; rename one, or write CSV", sorted[j])
		}
	}
	return names, nil
}
