// Package chunk cuts text into runs of whole records, parses them on several
// threads and delivers the results in order. Where the cuts fall depends on
// the text alone.
package chunk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
)

// Size is the number of bytes read at a time.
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
		if part := text[from:]; bytes.IndexByte(part, '\n') >= 0 || bytes.IndexByte(part, '\r') >= 0 {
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

// Fill appends to text until it has size bytes, and reports whether the input
// ended first. Unlike io.ReadFull it keeps a decompressor's
// io.ErrUnexpectedEOF apart from the true end.
func Fill(r io.Reader, text []byte, size int) (filled []byte, last bool, err error) {
	text = slices.Grow(text, size-len(text))
	for len(text) < size {
		n, err := r.Read(text[len(text):size])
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

// headroom is the space before a slot's bytes for the end of the chunk before.
const headroom = Size / 16

// slotsPerThread is how many chunks a thread may be ahead of the consumer.
const slotsPerThread = 3

// Pipeline parses ahead of its consumer, by a bounded number of chunks.
type Pipeline[T any] struct {
	ordered chan *slot[T]
	held    *slot[T]
	err     error
	stop    context.CancelFunc
	stopped chan struct{}
	cut     Cutter

	mutex  sync.Mutex // guards the fields below
	input  io.Reader
	offset int64
	ended  bool
	turn   chan *remainder // from the chunk taken last
}

// remainder is the text after the last cut. Each chunk hands it to the next.
type remainder struct {
	text    []byte
	retryAt int // the length at which a long record is next searched for its end
}

type slot[T any] struct {
	buffer, text []byte
	last         bool
	err          error
	result       T
	parsed       chan struct{}
	home         chan *slot[T] // where it waits for its thread, in whose cache it is
}

// Start begins to read r; if that is an [*io.SectionReader], from its start and
// on every thread. It calls parse on several threads at once, with a result that
// is zero or left from an earlier chunk, so that its storage can be used again.
// The result may point into text.
func Start[T any](r io.Reader, threads int, cut Cutter, parse func(text []byte, result *T)) *Pipeline[T] {
	workers := par.Threads(threads)
	ctx, stop := context.WithCancel(context.Background())
	p := &Pipeline[T]{
		ordered: make(chan *slot[T], slotsPerThread*workers),
		stop:    stop, stopped: make(chan struct{}), cut: cut, input: r, turn: make(chan *remainder, 1),
	}
	p.turn <- new(remainder)
	go func() {
		defer close(p.stopped)
		par.Do(workers, workers, func(_, _ int) {
			free := make(chan *slot[T], slotsPerThread)
			for range slotsPerThread {
				free <- &slot[T]{parsed: make(chan struct{}, 1), home: free}
			}
			for s := p.take(ctx, free); s != nil; s = p.take(ctx, free) {
				if s.err == nil && (len(s.text) > 0 || s.last) {
					parse(s.text, &s.result)
				}
				s.parsed <- struct{}{}
			}
		})
	}()
	return p
}

// take reads the next chunk on the thread that will parse it, into its cache.
func (p *Pipeline[T]) take(ctx context.Context, free chan *slot[T]) *slot[T] {
	var s *slot[T]
	select {
	case s = <-free:
	case <-ctx.Done():
		return nil
	}
	p.mutex.Lock()
	if p.ended || ctx.Err() != nil {
		p.mutex.Unlock()
		return nil
	}
	p.ordered <- s
	before, after := p.turn, make(chan *remainder, 1)
	p.turn = after
	if file, ok := p.input.(*io.SectionReader); ok {
		offset := p.offset
		p.offset += Size
		p.ended = p.offset > file.Size()
		p.mutex.Unlock()
		s.read(io.NewSectionReader(file, offset, Size))
		if s.err == nil && int64(len(s.buffer)-headroom) < min(Size, file.Size()-offset) {
			s.err = errors.New("the file became shorter while it was read")
		}
	} else {
		s.read(p.input)
		p.ended = s.last || s.err != nil
		p.mutex.Unlock()
	}
	rest := <-before
	if s.err == nil {
		s.text, s.err = rest.join(s.buffer, s.last, p.cut)
	}
	after <- rest
	return s
}

func (s *slot[T]) read(r io.Reader) {
	if s.buffer == nil {
		s.buffer = make([]byte, headroom+Size)
	}
	s.buffer, _, s.err = Fill(r, s.buffer[:headroom], headroom+Size)
	s.last = len(s.buffer) < headroom+Size
}

// join returns the whole records in the remainder and the bytes that follow the
// buffer's headroom, and keeps what is left.
func (r *remainder) join(buffer []byte, last bool, cut Cutter) ([]byte, error) {
	var text []byte
	long := len(r.text) > headroom
	switch {
	case len(r.text) >= source.MaxLine:
		return nil, ErrTooLong
	case long:
		if len(r.text)+Size > cap(r.text) {
			r.text = append(make([]byte, 0, min(2*len(r.text), source.MaxLine)+Size), r.text...)
		}
		if r.text = append(r.text, buffer[headroom:]...); len(r.text) < r.retryAt && !last {
			return nil, nil
		}
		text = r.text
	default:
		text = buffer[headroom-len(r.text):]
		copy(text, r.text)
	}
	n := cut(text, last)
	switch r.retryAt = 0; {
	case long && n == 0:
		r.retryAt = min(2*len(text), source.MaxLine)
	case long:
		r.text = bytes.Clone(text[n:])
	default:
		r.text = append(r.text[:0], text[n:]...)
	}
	return text[:n], nil
}

// Next returns the result of the next chunk, which is valid until the next
// call, or io.EOF after the last.
func (p *Pipeline[T]) Next(ctx context.Context) (*T, error) {
	for p.err == nil && ctx.Err() == nil {
		if p.held != nil {
			p.held.home <- p.held
			p.held = nil
		}
		select {
		case p.held = <-p.ordered:
		case <-ctx.Done():
			continue
		}
		s := p.held
		<-s.parsed
		if p.err = s.err; s.last && s.err == nil {
			p.err = io.EOF
		}
		if p.err != nil {
			p.stop()
		}
		if s.err == nil && (len(s.text) > 0 || s.last) {
			return &s.result, nil
		}
	}
	return nil, cmp.Or(p.err, ctx.Err())
}

// Close stops the threads. Nothing can interrupt a read from a silent pipe, so
// a thread that is in one is left to end when the read does.
func (p *Pipeline[T]) Close() {
	p.stop()
	if p.err == nil {
		p.err = io.ErrClosedPipe
	}
	select {
	case <-p.stopped:
	case <-time.After(time.Second):
	}
}
