package columnar

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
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
