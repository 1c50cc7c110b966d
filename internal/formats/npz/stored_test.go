package npz

import (
	"bytes"
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"github.com/eckart-go/eckart/internal/formats/source"
)

func TestChecksumInRuns(t *testing.T) {
	const head = 128
	data := make([]byte, head+2*runBytes+partBytes+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it cannot fail
	in := source.Bytes("member", data)
	for _, size := range []int64{0, 1, partBytes, runBytes, runBytes + 1, in.Size - head} {
		for _, dst := range [][]byte{nil, make([]byte, size)} {
			got, err := checksum(t.Context(), 3, in, head, size, dst, crc32.ChecksumIEEE(data[:head]))
			if want := crc32.ChecksumIEEE(data[:head+size]); got != want || err != nil || !bytes.Equal(dst, data[head:][:len(dst)]) {
				t.Errorf("%d bytes: checksum %x, %v; want %x and a copy", size, got, err, want)
			}
		}
	}
	if _, err := checksum(t.Context(), 3, in, head, in.Size, nil, 0); err == nil {
		t.Error("bytes beyond the end were read")
	}
}
