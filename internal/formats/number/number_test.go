package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var syntax = regexp.MustCompile(`^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?`)

// checkScan compares Scan and Fields with strconv on the prefix that the grammar matches.
func checkScan(t *testing.T, text string) {
	t.Helper()
	prefix := syntax.FindString(text)
	want, _ := strconv.ParseFloat(prefix, 64)
	swapped := strings.NewReplacer(".", ",", ",", ".").Replace(text)
	if field := make([]float64, 1); prefix != "" {
		count, end := Fields(field, []byte(prefix+strings.Repeat("\n", 64)), ',', '.')
		if count != 1 || end != len(prefix) || math.Float64bits(field[0]) != math.Float64bits(want) {
			t.Fatalf("Fields read %q as %v, to %d", prefix, field[:count], end)
		}
	}
	for point, text := range map[byte]string{'.': text, ',': swapped} {
		got, n := Scan([]byte(text), point)
		if n != len(prefix) || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("Scan(%q, %q) = %v, %d; want %v, %d", text, point, got, n, want, len(prefix))
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, text := range []string{
		"", "-", ".", "-.e1", "0", "-0", "+1.", ".5", "1e", "1e+", "1e5x", "1.5.2", "0x10", "1_000", "1e999", "-1e-999",
		"9007199254740993", "9007199254740992.5", "18446744073709551616", "4.9e-324", "1.7976931348623159e308",
		"0.000000000000000000000000123", "5.000000000000000000e-01", "0e99999999999999999999", "1e23", "0.1234567\xff1234",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkScan(t, text)
		checkScan(t, text+" and more")
	})
}

func TestScanRandomNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		x := random.NormFloat64() * math.Pow(10, float64(random.IntN(200)-100)/float64(1+random.IntN(20)))
		checkScan(t, strconv.FormatFloat(x, "efg"[random.IntN(3)], random.IntN(22)-1, 64)+";12345678"[:random.IntN(10)])
	}
}

func TestScanNearHalfway(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		// An odd number of 54 bits lies halfway between two floats.
		half := new(big.Float).SetUint64(1<<53 | random.Uint64N(1<<53) | 1)
		half.SetMantExp(half, random.IntN(30)-15)
		checkScan(t, half.Text('e', 15+random.IntN(5)))
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]float64{"1.5": 1.5, "-INF": math.Inf(-1), "+Infinity": math.Inf(1), "1e400": math.Inf(1), "-nan": math.NaN()} {
		if got, ok := Parse([]byte(text)); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("Parse(%q) = %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "-", "1 ", " 1", "0x1p2", "1_0", "infinite", "1e"} {
		if got, ok := Parse([]byte(text)); ok {
			t.Errorf("Parse(%q) = %v, want a refusal", text, got)
		}
	}
}

func TestScanCount(t *testing.T) {
	for text, want := range map[string][2]int64{
		"": {0, 0}, "-1": {0, 0}, "007:1": {7, 3}, "123456789012 ": {123456789012, 12},
		"999999999999999999": {999999999999999999, 18}, "1000000000000000000": {0, 0},
	} {
		if value, n := ScanCount([]byte(text)); value != want[0] || int64(n) != want[1] {
			t.Errorf("ScanCount(%q) = %d, %d; want %v", text, value, n, want)
		}
	}
}

// FuzzFields compares a run of fields with scanning them one by one.
func FuzzFields(f *testing.F) {
	f.Add("1.5,-0, 2e3,12345678901234567,.5,5.,-7.25,8\n9,10", uint8(20))
	f.Add("1,2,3,4,5,,6", uint8(3))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		text += strings.Repeat("x", int(room%2)*70)
		got := make([]float64, room)
		count, end := Fields(got, []byte(text), ',', '.')
		wantCount, wantEnd := 0, 0
		for rest := text; wantCount < len(got); {
			rest = strings.TrimLeft(rest, " ")
			field := syntax.FindString(rest)
			if rest = rest[len(field):]; field == "" || rest == "" || !strings.Contains(",\r\n", rest[:1]) {
				break
			}
			if want, _ := strconv.ParseFloat(field, 64); math.Float64bits(got[wantCount]) != math.Float64bits(want) {
				t.Fatalf("%q was read as %v", field, got[wantCount])
			}
			wantCount, wantEnd = wantCount+1, len(text)-len(rest)
			if rest[0] != ',' {
				break
			}
			rest = rest[1:]
		}
		if count != wantCount || end != wantEnd {
			t.Errorf("got %d fields to %d, want %d to %d", count, end, wantCount, wantEnd)
		}
	})
}
