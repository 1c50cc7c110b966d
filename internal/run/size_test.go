package run

import (
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"500MB": 500e6, "1.5 gb": 15e8, "2GiB": 2 << 30, "4k": 4000, "123": 123, "1e9": 1e9,
		"": 0, "MB": 0, "-1MB": 0, "0": 0, "5i": 0, "1e30": 0, "NaN": 0, "5 XB": 0,
	} {
		if got, err := ParseSize(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestFormat(t *testing.T) {
	for n, want := range map[int64]string{999: "999 bytes", 1500: "1.5 kB", 999_999: "1 MB", 8e12: "8 TB", 1 << 62: "4.61 EB"} {
		if got := matrix.Bytes(n).String(); got != want {
			t.Errorf("%d gives %s, want %s", n, got, want)
		}
	}
}
