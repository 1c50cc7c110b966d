package number

import (
	"math"
	"math/big"
	"math/bits"
)

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// compose returns the float64 nearest to mantissa × 10^exponent, or false if
// it cannot be sure of it.
func compose(mantissa uint64, exponent int) (float64, bool) {
	// With both operands exact, one IEEE operation rounds correctly (Clinger,
	// "How to Read Floating Point Numbers Accurately", 1990).
	// The bound is below 2⁵³ so that a file's 16- and 17-digit numbers all take
	// the same branch.
	if mantissa < 1e15 && uint(-exponent) < uint(len(exactPowers)) {
		return float64(int64(mantissa)) / exactPowers[-exponent], true
	}
	return composeWide(mantissa, exponent)
}

// widestPower bounds the table of powers. Within it no product is subnormal or
// overflows; numbers beyond it are rare enough to leave to strconv.
const widestPower = 80

// widePower is a power of ten, rounded down to (high·2⁶⁴ + low) × 2^(scale-128),
// with the top bit of high set.
type widePower struct {
	high, low uint64
	scale     int
}

var widePowers = func() (table [2*widestPower + 1]widePower) {
	const guard = 512 // bits that keep 128 significant ones in the smallest quotient
	for i := range table {
		exponent := int64(i - widestPower)
		power := new(big.Int).Exp(big.NewInt(10), big.NewInt(max(exponent, -exponent)), nil)
		x := new(big.Int).Lsh(big.NewInt(1), guard)
		if exponent < 0 {
			x.Quo(x, power)
		} else {
			x.Mul(x, power)
		}
		table[i].scale = x.BitLen() - guard
		x.Rsh(x, uint(x.BitLen()-128))
		table[i].low = new(big.Int).And(x, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
		table[i].high = x.Rsh(x, 64).Uint64()
	}
	return table
}()

// composeWide multiplies by a 128-bit power of ten (Lemire, "Number Parsing at
// a Gigabyte per Second", 2021). The top 128 bits of the product fall short of
// the truth by less than 2, which decides the rounding unless they are that
// near to halfway between two floats.
func composeWide(mantissa uint64, exponent int) (float64, bool) {
	if exponent < -widestPower || exponent > widestPower {
		return 0, false
	}
	if mantissa == 0 {
		return 0, true
	}
	power := &widePowers[exponent+widestPower]
	shift := bits.LeadingZeros64(mantissa)
	mantissa <<= uint(shift)
	high, low := bits.Mul64(mantissa, power.high)
	spill, _ := bits.Mul64(mantissa, power.low)
	low, carry := bits.Add64(low, spill, 0)
	high += carry

	dropped := 10 + uint(high>>63) // the bits of high below the 53 that are kept
	half := uint64(1) << (dropped - 1)
	if rest := high & (2*half - 1); rest == half && low == 0 || rest == half-1 && low == math.MaxUint64 {
		return 0, false
	}
	rounded := (high>>(dropped-1) + 1) >> 1
	// The leading bit of rounded adds one to the exponent field, or two if the
	// rounding carried.
	biased := power.scale - shift + int(dropped) + 52 + 1022
	return math.Float64frombits(uint64(biased)<<52 + rounded), true
}
