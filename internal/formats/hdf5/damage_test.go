package hdf5

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
)

// readAll lists a file within a small limit on memory.
func readAll(ctx context.Context, data []byte) error {
	ctx = run.Begin(ctx, 2e6)
	defer run.End(ctx)
	root, err := openBytes(ctx, data)
	if err != nil {
		return err
	}
	_, err = listing(ctx, root)
	return err
}

// FuzzFile ignores the checksums of structures, or few changes would get past them.
func FuzzFile(f *testing.F) {
	strict := matches
	matches = func([]byte, uint32) bool { return true }
	defer func() { matches = strict }()
	var files [][]byte
	for _, seed := range seeds {
		files = append(files, contents(f, seed))
	}
	testkit.Fuzz(f, 600, files, func(t *testing.T, data []byte) {
		if err := readAll(t.Context(), data); err != nil && slices.ContainsFunc(files, func(file []byte) bool { return bytes.Equal(file, data) }) {
			t.Errorf("a seed is refused: %v", err)
		}
	})
}

func FuzzLZF(f *testing.F) {
	seed := "\x1f" + strings.Repeat("abcd", 8) + "\x40\x03\xc0\x1f\xe0\x20\x00\x01xy"
	testkit.Fuzz(f, 200, [][]byte{[]byte(seed)}, func(t *testing.T, src []byte) {
		var want []byte
		c := cursor{rest: src}
		for len(c.rest) > 0 {
			control := c.int(1)
			if control < 32 {
				want = append(want, c.bytes(control+1)...)
				continue
			}
			n := control>>5 + 2
			n += c.int(n / 9)
			distance := control&31<<8 + c.int(1) + 1
			for c.short = c.short || distance > len(want); n > 0 && !c.short; n-- {
				want = append(want, want[len(want)-distance])
			}
		}
		got := make([]byte, len(want))
		if err := unLZF(got, src); (err != nil) != c.short || err == nil && !bytes.Equal(got, want) {
			t.Errorf("%q gives %q and the error %v, want %q", src, got, err, want)
		}
		if len(got) > 0 && unLZF(got[1:], src) == nil {
			t.Errorf("%q fits in too few bytes", src)
		}
	})
}

func TestDamageIsNamed(t *testing.T) {
	old, recent := contents(t, "testdata/old.h5"), contents(t, "testdata/layouts.h5")
	flipped := func(file []byte, at int) []byte {
		file = slices.Clone(file)
		file[at] ^= 1
		return file
	}
	chunk := func(file []byte, path string) int {
		root, _ := openBytes(t.Context(), file)
		a := get(t, root, path)
		find, _ := a.s.index()
		e, _ := find(make([]int, len(a.Shape)))
		return e.address + e.size/2
	}
	sides := func(n uint64) []byte { // a length and its limit, which have no checksum in the old format
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, n), n)
	}
	for _, c := range []struct {
		file []byte
		want string
	}{
		{old[:len(old)-1], "the file ends early"},
		{recent[:20], "ends within its first block"},
		{flipped(recent, 30), "the superblock fails its checksum"},
		{flipped(recent, bytes.Index(recent, []byte("EAIB"))+20), "fails its checksum"},
		{flipped(recent, chunk(recent, "single")), `"/single": the file is damaged: a chunk fails its checksum`},
		{flipped(old, chunk(old, "words")), `"/words": the file is damaged: a chunk`},
		{flipped(old, bytes.Index(old, []byte("GCOL"))), "the GCOL block is not at byte"},
	} {
		if err := readAll(t.Context(), c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	root, err := openBytes(t.Context(), bytes.ReplaceAll(old, sides(12), sides(1<<40)))
	if err == nil {
		_, err = get(t, root, "words").Strings(t.Context(), 1<<39, 1)
	}
	if err == nil || !strings.Contains(err.Error(), "far more than the file holds") {
		t.Errorf("an endless shape gives %v", err)
	}
}
