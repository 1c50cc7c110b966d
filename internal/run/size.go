package run

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// ParseSize reads a positive size: a number of bytes, or a number with a decimal
// (kB, MB, GB, TB) or binary (KiB, MiB, GiB, TiB) unit in any case. The B may
// be left out.
func ParseSize(text string) (int64, error) {
	number := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "b")
	base, factor := 1000.0, 1.0
	number, binary := strings.CutSuffix(number, "i")
	if binary {
		base = 1024
	}
	if at := strings.IndexAny(number, "kmgt"); at >= 0 && at == len(number)-1 {
		factor = math.Pow(base, float64(1+strings.IndexByte("kmgt", number[at])))
		number = number[:at]
	}
	size, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if size *= factor; err != nil || !(size >= 1 && size < math.MaxInt64) || binary && factor == 1 {
		return 0, fmt.Errorf("%q is not a size; write it like 500MB or 2GiB", text)
	}
	return int64(size), nil
}
