package run

import "testing"

func TestPercent(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.003456: "0.35%", 0.999: "100%", 1.94: "190%"} {
		if got := Percent(share); got != want {
			t.Errorf("%g is %s, want %s", share, got, want)
		}
	}
}
