package chunk

import (
	"io"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/formats/source"
)

func TestSectionsMeetAtAnyByte(t *testing.T) {
	const text = "a\r\nbb\n\nc\rdd\r\ne"
	for at := range len(text) + 1 {
		var joined []byte
		edge := (float64(at) + 0.5) / float64(len(text)+1)
		for _, slice := range []source.Slice{{To: edge}, {From: edge, To: 1}} {
			in := source.Bytes("f", []byte(text))
			in.Slice = &slice
			s, err := SectionOf(in, io.NewSectionReader(in.At, 0, in.Size), 1, AtLines)
			own, _ := io.ReadAll(s.Text)
			if want := (Section{}).Line(1 + CountLineEnds(joined)); err != nil || len(own) > 0 && (s.Line(1) != want || !s.Sound()) {
				t.Errorf("%q starts at %s, want %s (%v)", own, s.Line(1), want, err)
			}
			joined = append(joined, own...)
		}
		if string(joined) != text {
			t.Errorf("a cut at %d gave %q", at, joined)
		}
	}
}

// endless is a text of short lines.
type endless struct{}

func (endless) ReadAt(p []byte, offset int64) (int, error) {
	return copy(p, strings.Repeat("123\n", len(p)/4+2)[offset%4:]), nil
}

func TestAFarSectionCountsLinesFromItsStart(t *testing.T) {
	in := source.Input{At: endless{}, Size: 1 << 40, Slice: &source.Slice{From: 0.5, To: 1}}
	s, err := SectionOf(in, io.NewSectionReader(in.At, 0, in.Size), 2, AtLines)
	if got := s.Line(13); err != nil || got != "line 12 after byte 549755813888" || !s.Sound() {
		t.Errorf("got %s, %v", got, err)
	}
}
