package kernel

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	fastest := map[string]string{}
	for _, p := range processors {
		if p.runs() && !p.slower {
			fastest[""], fastest[level(p.name)] = p.name, p.name
		}
	}
	for requested, want := range fastest {
		if got, err := choose(requested); err != nil || got.Name != want {
			t.Errorf("%q chose %s, with error %v; want %s", requested, got.Name, err, want)
		}
	}
	if got, err := choose("quantum"); err == nil || !strings.Contains(err.Error(), "are [portable") || got.Name != fastest[""] {
		t.Errorf("an unknown level chose %s, with error %v", got.Name, err)
	}
}

func TestOperandsStayOnTheStack(t *testing.T) {
	for _, k := range Supported() {
		allocations := testing.AllocsPerRun(100, func() {
			var (
				x     [StripHeight * StripBlock]float64
				y     [9]float32
				text  [window]byte
				parts [2]Decimal
			)
			k.Float64.Dot(x[:], x[:])
			s := RowStrip{A: x[:], Stride: StripBlock, To: StripBlock, V: x[:], Y: x[:]}
			k.Factor.Sweep(&s, 0)
			k.Factor.SweepSymmetric(&s, 0)
			k.Factor.Gather(&s)
			k.Reflect.Rows(Reflector{}, x[:], 4, 4)
			k.Reflect.Columns(Reflector{}, x[:], 4, 4)
			k.Secular.Sums(x[:], x[:], Root{})
			k.Secular.Quotients(x[:], x[:], x[:], Root{})
			k.Secular.Product(x[:], x[:], x[:], Root{})
			k.Neural.Adam(y[:], y[:], y[:], y[:], 1, 1)
			k.Neural.Rectify(y[:])
			k.Neural.Gate(y[:], y[:])
			k.Neural.StandardizeBytes(y[:], text[:len(y)], y[:], y[:])
			k.Digits.Decimals(parts[:], text[:], ',', '.')
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", k.Name, allocations)
		}
	}
}
