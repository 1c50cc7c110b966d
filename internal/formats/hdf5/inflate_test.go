package hdf5

import (
	"bytes"
	"compress/zlib"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

func deflated(data []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, level)
	_, _ = w.Write(data[:len(data)/3]) // a buffer takes all
	_ = w.Flush()
	_, _ = w.Write(data[len(data)/3:])
	_ = w.Close()
	return packed.Bytes()
}

// varied returns bytes and matches of very unequal frequency, so that codes get long.
func varied(random *rand.Rand, n int) []byte {
	data := []byte{255}
	for len(data) < n {
		data = append(data, byte(255-int(8*random.ExpFloat64())))
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
		for range random.IntN(2) * int(random.ExpFloat64()*float64(int(1)<<random.IntN(7))) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:n]
}

func TestInflate(t *testing.T) {
	random, z := rand.New(rand.NewPCG(1, 2)), new(inflater)
	for _, n := range []int{0, 1, 9, 127, 128, 300, 5000, 200_000} {
		for _, data := range [][]byte{varied(random, n), bytes.Repeat([]byte{255}, n)} {
			for _, level := range []int{zlib.HuffmanOnly, zlib.NoCompression, 1, 6} {
				src, got := deflated(data, level), make([]byte, n+1)
				if err := z.zlib(got[:n], src); err != nil || !slices.Equal(got[:n], data) {
					t.Errorf("%d bytes at level %d differ: %v", n, level, err)
				}
				if z.zlib(got, src) == nil || z.zlib(got[:n], src[:len(src)-1]) == nil || n > 0 && z.zlib(got[:n-1], src) == nil {
					t.Errorf("%d bytes at level %d pass for another size", n, level)
				}
			}
		}
	}
}

// FuzzInflate wants whatever compress/zlib reads, and nothing that fails its checksum.
func FuzzInflate(f *testing.F) {
	const size = 3000
	data, z := varied(rand.New(rand.NewPCG(1, 2)), size), new(inflater)
	seeds := [][]byte{deflated(data, 6), deflated(data, zlib.HuffmanOnly), deflated(data[:40], 6), deflated(data[:40], zlib.NoCompression)}
	testkit.Fuzz(f, 400, seeds, func(t *testing.T, src []byte) {
		r, refusal := zlib.NewReader(bytes.NewReader(src))
		var want []byte
		if refusal == nil {
			want, refusal = io.ReadAll(r)
		}
		got := make([]byte, len(want))
		if refusal != nil {
			got = make([]byte, size)
		}
		switch err := z.zlib(got, src); {
		case refusal == nil && src[1]&0x20 == 0 && (err != nil || !slices.Equal(got, want)): // it allows an empty dictionary
			t.Errorf("%q differs: %v", src, err)
		case refusal != nil && err == nil && !slices.Equal(got, data):
			t.Errorf("%q is read, but %v", src, refusal)
		}
	})
}
