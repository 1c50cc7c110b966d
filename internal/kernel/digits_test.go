package kernel

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

// randomField is usually a number, of any shape up to that length.
func randomField(random *rand.Rand, most int) []byte {
	text := make([]byte, random.IntN(most+1))
	zeros := random.IntN(len(text)+1) * random.IntN(2)
	for i := range text {
		if text[i] = '0'; i >= zeros {
			text[i] += byte(random.IntN(10))
		}
	}
	for _, c := range []byte{'.', '-'} {
		if len(text) > 0 && random.IntN(2) == 0 {
			text[random.IntN(len(text))*int(c&2)/2] = c // the minus goes first
		}
	}
	if len(text) > 0 && random.IntN(30) == 0 {
		const odd = "-.+e /:\t\n\r\x00\x80\xff"
		text[random.IntN(len(text))] = odd[random.IntN(len(odd))]
	}
	return text
}

func TestPairsAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	textRoom, dstRoom := testkit.Guarded[byte](t, 400), testkit.Guarded[float64](t, 12)
	read, tables := 0, Supported()
	for range 30000 {
		sep := ",\t ;"[random.IntN(4)]
		var line []byte
		for range random.IntN(22) {
			line = append(append(line, randomField(random, longest+1)...), sep)
		}
		text := textRoom[len(textRoom)-len(line):]
		copy(text, line)
		want := make([]float64, random.IntN(len(dstRoom)+1))
		count, next := pairs(want, text, sep, '.')
		read += count
		fields := bytes.FieldsFunc(text[:next], func(r rune) bool { return r == rune(sep) || r == '\n' || r == '\r' })
		if len(fields) != count {
			t.Fatalf("%q: %d values from %d fields", text, count, len(fields))
		}
		for _, table := range tables {
			got := dstRoom[len(dstRoom)-len(want):]
			if n, at := table.Digits.Pairs(got, text, sep, '.'); n != count || at != next {
				t.Fatalf("%s read %d fields of %q, to %d; want %d, to %d", table.Name, n, text, at, count, next)
			}
			for i, field := range fields {
				if value, err := strconv.ParseFloat(string(field), 64); err != nil || math.Float64bits(value) != math.Float64bits(got[i]) {
					t.Fatalf("%s read %q as %v", table.Name, field, got[i])
				}
			}
		}
	}
	if read < 30000 {
		t.Errorf("only %d fields were read", read)
	}
}

func TestDecimalsAreExact(t *testing.T) {
	syntax := regexp.MustCompile(`^ *(-?(\d+\.?\d*|\.\d+))([eE][-+]\d\d)?[,\r\n]`)
	random := rand.New(rand.NewPCG(3, 4))
	textRoom, dstRoom := testkit.Guarded[byte](t, 400), testkit.Guarded[Decimal](t, 6)
	for _, table := range Supported()[1:] {
		for range 8000 {
			var line []byte
			for range random.IntN(10) {
				line = append(append(line, "  "[:random.IntN(3)]...), randomField(random, 22+random.IntN(2)*12)...)
				line = append(line, []string{"", "", "", "", "", "e-07", "E+31", "e-07", "E+00", "e5", "e,12", "e+100"}[random.IntN(12)]+","...)
			}
			text := textRoom[len(textRoom)-len(line):]
			copy(text, line)
			dst := dstRoom[random.IntN(len(dstRoom)+1):]
			count, at := table.Digits.Decimals(dst, text, ',', '.'), 0
			for _, d := range dst[:count] {
				field := syntax.Find(text[at:])
				want, ok := new(big.Rat).SetString(strings.Trim(string(field), " ,\r\n"))
				got, _ := new(big.Rat).SetString(fmt.Sprintf("%s%de%d", "-"[:d.Negative], d.Mantissa, d.Power))
				if at += len(field); !ok || got.Cmp(want) != 0 || int(d.Next) != at || (d.Negative == 1) != (bytes.TrimSpace(field)[0] == '-') {
					t.Fatalf("%s read %q of %q as %+v", table.Name, field, text, d)
				}
			}
			// It must not stop at a field that it can read.
			if next := syntax.FindSubmatch(text[at:]); next != nil && count < len(dst) && at+2+window <= len(text) && (at == 0 || text[at-1] == ',') &&
				len(next[1]) < window/2 && len(strings.TrimLeft(strings.ReplaceAll(string(next[2]), ".", ""), "0")) <= 19 {
				t.Fatalf("%s stopped at %q", table.Name, next[0])
			}
		}
	}
}
