// Package declared reads the text formats that say what their columns are: ARFF,
// GEO's tables and pandas' JSON. Each is rewritten for the reader of tables.
package declared

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
)

// lines reads an input line by line and then, as an [io.Reader], rewritten.
type lines struct {
	*bufio.Scanner
	in      source.Input
	number  int // of the line at hand
	rewrite func(dst, line []byte) ([]byte, error)
	end     func() error // checks that the input may end here; may be nil
	pending bytes.Buffer
	err     error // it must outlast a caller that only peeks
}

// copies bounds how often a long line is held at once: here as it is read, split and
// rewritten, and by the reader of tables, each time in a buffer that grows by copying.
const copies = 16

func newLines(ctx context.Context, in source.Input, encoding string) (*lines, error) {
	in, err := in.Text(encoding)
	if err != nil {
		return nil, err
	}
	l := &lines{Scanner: bufio.NewScanner(in.Reader), in: in}
	l.Buffer(nil, source.MaxLine)
	checked := chunk.Size / copies
	l.Split(func(text []byte, last bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(text, last)
		if length := cmp.Or(n, len(text)); length > checked+checked/8 || n > checked {
			checked, err = length, l.checkMemory(ctx, length, n > 0)
		}
		return n, line, err
	})
	return l, nil
}

// checkMemory refuses a line of which so much has been read, with a figure that is enough for all of it.
func (l *lines) checkMemory(ctx context.Context, length int, whole bool) error {
	check := func() error { return run.Check(ctx, fmt.Sprintf("reading line %d", l.number), copies*float64(length)) }
	refusal := check()
	for refusal != nil && !whole {
		part, err := l.in.Reader.ReadSlice('\n')
		if length, whole = length+len(part), !errors.Is(err, bufio.ErrBufferFull); length >= source.MaxLine {
			return bufio.ErrTooLong
		}
	}
	if refusal == nil {
		return nil
	}
	return cmp.Or(check(), refusal)
}

func (l *lines) next() bool {
	if l.Err() != nil {
		return false
	}
	l.number++
	return l.Scan() && l.Err() == nil // what precedes a failure may be part of a line
}

// failure returns why there is no next line, or nil at the end of the input.
func (l *lines) failure() error {
	if errors.Is(l.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d: %w", l.number, chunk.ErrTooLong)
	}
	return l.Err()
}

func (l *lines) Read(p []byte) (int, error) {
	for l.err == nil && l.pending.Len() < len(p) && l.next() {
		if line, err := l.rewrite(l.pending.AvailableBuffer(), l.Bytes()); err != nil {
			l.err = fmt.Errorf("line %d: %w", l.number, err)
		} else {
			l.pending.Write(append(line, '\n'))
		}
	}
	if l.err != nil {
		return 0, l.err
	}
	if l.pending.Len() > 0 {
		return l.pending.Read(p)
	}
	if l.failure() == nil && l.end != nil {
		return 0, cmp.Or(l.end(), io.EOF)
	}
	return 0, cmp.Or(l.failure(), io.EOF)
}

// open reads the rest as a table, whose header stands for the line at hand.
func (l *lines) open(ctx context.Context, opts options.Read, header []byte, d table.Declared) (source.Reader, error) {
	l.pending.Write(header)
	l.pending.WriteByte('\n')
	d.Line = l.number
	return table.OpenDeclared(ctx, source.Input{Name: l.in.Name, Reader: bufio.NewReader(l)}, opts, d)
}

// appendQuoted appends text as a cell of CSV.
func appendQuoted(dst, text []byte) []byte {
	return append(append(append(dst, '"'), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
}
