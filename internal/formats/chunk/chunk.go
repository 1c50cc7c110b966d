// Package chunk cuts text into runs of whole records, parses them on several
// threads and delivers the results in order. Where the cuts fall depends on
// the text alone, unless the input is live.
package chunk

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/eckart-go/eckart/internal/formats/source"
)

// Size is the number of bytes read at a time, unless memory is short.
const Size = 512 << 10

// ErrTooLong reports a record past the limit. The caller adds the place, which
// is the line after the last chunk delivered.
var ErrTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", source.MaxLine>>20)

// A Cutter returns the length of the whole records that start text, which may
// be 0. If text is the last of the input, what it leaves over is dropped.
type Cutter func(text []byte, last bool) int

// window is how much is searched for line ends at a time. It keeps a file with
// one kind from being searched to its end for the other.
const window = 1024

// AtLines cuts after LF, CRLF or CR.
func AtLines(text []byte, last bool) int {
	if last {
		return len(text)
	}
	// A CR at the very end may be half of a CRLF.
	for text = bytes.TrimSuffix(text, []byte{'\r'}); len(text) > 0; {
		from := max(0, len(text)-window)
		if part := text[from:]; hasLineEnd(part) {
			return from + bytes.LastIndexAny(part, "\r\n") + 1
		}
		text = text[:from]
	}
	return 0
}

// Line returns the first line of text, without its end, and the rest.
func Line(text []byte) (line, rest []byte) {
	for from := 0; from < len(text); from += window {
		part := text[from:min(from+window, len(text))]
		end := bytes.IndexByte(part, '\n')
		if end >= 0 {
			part = part[:end]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return text[:from+cr], bytes.TrimPrefix(text[from+cr+1:], []byte{'\n'})
		}
		if end >= 0 {
			return text[:from+end], text[from+end+1:]
		}
	}
	return text, nil
}

// Longest returns the length of the longest line.
func Longest(text []byte) (length int) {
	for len(text) > length {
		var line []byte
		line, text = Line(text)
		length = max(length, len(line))
	}
	return length
}

// CountLineEnds counts a CRLF once.
func CountLineEnds(text []byte) int {
	count := bytes.Count(text, []byte{'\n'})
	if bytes.IndexByte(text, '\r') >= 0 {
		count += bytes.Count(text, []byte{'\r'}) - bytes.Count(text, []byte("\r\n"))
	}
	return count
}

func hasLineEnd(text []byte) bool {
	return bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0
}

// fill appends to text up to its capacity, and reports whether the input ended
// first. Unlike io.ReadFull it keeps a decompressor's io.ErrUnexpectedEOF apart
// from the true end.
func fill(r io.Reader, text []byte) (filled []byte, last bool, err error) {
	for len(text) < cap(text) {
		n, err := r.Read(text[len(text):cap(text)])
		text = text[:len(text)+n]
		if errors.Is(err, io.EOF) {
			return text, true, nil
		}
		if err != nil {
			return text, false, err
		}
	}
	return text, false, nil
}
