package chunk

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func collect(t *testing.T, r io.Reader, threads int) (chunks []string, err error) {
	p := Start(t.Context(), r, Load{Threads: threads}, AtLines, func(text []byte, result *string) { *result = string(text) })
	defer p.Close()
	for {
		text, err := p.Next(t.Context())
		if err != nil {
			return chunks, err
		}
		chunks = append(chunks, *text)
	}
}

func TestCutsDependOnTheTextAlone(t *testing.T) {
	// The first CR is the last byte of the first read.
	text := strings.Repeat("x", Size-1) + "\r\n" + strings.Repeat("some words\r\n", Size/2) + strings.Repeat("y", 5*Size) + "\r\n"
	text += strings.Repeat("z", Size-len(text)%Size) // so that the last read is empty
	want, _ := collect(t, io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), 3)
	got, err := collect(t, iotest.HalfReader(strings.NewReader(text)), 7)
	if !errors.Is(err, io.EOF) || !slices.Equal(got, want) || strings.Join(got, "") != text || len(got) < 5 {
		t.Fatalf("%d chunks on seven threads, %d on three; %v", len(got), len(want), err)
	}
	for i, chunk := range got[:len(got)-1] {
		if !strings.HasSuffix(chunk, "\r\n") {
			t.Errorf("chunk %d ends within a line", i)
		}
	}
}

func TestTruncatedInputIsNoEnd(t *testing.T) {
	_, err := collect(t, io.MultiReader(strings.NewReader("1\n"), iotest.ErrReader(io.ErrUnexpectedEOF)), 2)
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestShrunkenFile(t *testing.T) {
	if _, err := collect(t, io.NewSectionReader(strings.NewReader("1\n"), 0, 9), 2); errors.Is(err, io.EOF) {
		t.Error("a file that lost its end was read as whole")
	}
}

func TestLine(t *testing.T) {
	long := strings.Repeat("x", 1023)
	var got []string
	for rest := []byte("a\nb\r\n\r" + long + "\r\n" + long + long + "\rc"); len(rest) > 0; {
		var line []byte
		line, rest = Line(rest)
		got = append(got, string(line))
	}
	if want := []string{"a", "b", "", long, long + long, "c"}; !slices.Equal(got, want) {
		t.Errorf("got %.5q", got)
	}
}

func TestLineIndex(t *testing.T) {
	var x LineIndex
	lines := []int{2, 3, 4, 7, 9, 11, 12}
	for line := 14; line < 1000; line += 2 {
		lines = append(lines, line)
	}
	for _, line := range lines {
		x.Add(line)
	}
	for row, want := range lines {
		if got, ok := x.Line(row); !ok || got != want {
			t.Fatalf("row %d: got line %d, want %d", row, got, want)
		}
	}
	if len(x.runs) != 3 {
		t.Errorf("%d runs, want 3", len(x.runs))
	}
	for i := range 3 * maxRuns {
		x.Add(1000 + i*i)
	}
	if _, ok := x.Line(x.Rows() - 1); ok || len(x.runs) > maxRuns {
		t.Errorf("an irregular file keeps %d runs", len(x.runs))
	}
}

func TestLabels(t *testing.T) {
	var l Labels
	for _, label := range bytes.Split([]byte("a,b,,d,dropped"), []byte(",")) {
		l.Add(label)
	}
	l.Truncate(4)
	if got := l.Columns(2); !slices.Equal(got[0], []string{"a", ""}) || !slices.Equal(got[1], []string{"b", "d"}) {
		t.Errorf("got %q", got)
	}
}
