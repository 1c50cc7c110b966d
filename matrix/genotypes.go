package matrix

import (
	"fmt"
	"strconv"
	"strings"
)

// Variant describes a column of genotypes. Its values are 0, 1 or 2 copies of the
// counted allele, or NaN for a missing call.
type Variant struct {
	Chromosome string // in upper case and without "chr"
	Position   int    // 0 if it is unknown
	// Other and Counted are REF and ALT of a VCF, and the second and the first
	// allele of a .bim. One that the file does not know is ".".
	Other, Counted string
}

// MarshalText writes the four fields with spaces between them.
func (v Variant) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%s %d %s %s", v.Chromosome, v.Position, v.Other, v.Counted), nil
}

// UnmarshalText is the reverse of MarshalText.
func (v *Variant) UnmarshalText(text []byte) (err error) {
	fields := strings.Split(string(text), " ")
	if len(fields) != 4 {
		return fmt.Errorf("%.40q is not a chromosome, a position and two alleles", text)
	}
	v.Chromosome, v.Other, v.Counted = fields[0], fields[2], fields[3]
	v.Position, err = strconv.Atoi(fields[1])
	return err
}

// Calls writes the genotypes of some columns into dst, one column after another, as
// a PLINK .bed file has them. A call takes two bits and a column (rows + 3)/4 bytes,
// with the first row in the lowest bits of the first. The bits after the last row
// mean nothing. It is safe for concurrent use.
type Calls func(columns []int, dst []byte) error

// The codes of [Calls], by the copies of the counted allele.
const (
	CallTwo = iota
	CallMissing
	CallOne
	CallNone
)
