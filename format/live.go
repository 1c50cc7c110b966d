package format

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
)

// mayBeLive reports whether the options let a row be read without the rows after
// it. Models of ratings, counts and genotypes do not settle the columns.
func mayBeLive(o Options) bool {
	c := o.Expect
	return o.Live && c.Cols > 0 && !c.Partial && !c.Counts && c.Variants == nil &&
		!o.Transpose && o.SkipFooter == 0 && len(o.Triplets) == 0 && o.Metadata == ""
}

// Stop ends a live stream (see [matrix.Schema]) as if its pipe had closed, but for
// a line that is half read, which is left out. It is safe for concurrent use, and
// does nothing to other input.
func (r *Reader) Stop() {
	if r.stop != nil {
		r.stop()
	}
}

// tap reads a pipe on a goroutine of its own, some way ahead. Each Read gives all
// that has come: a row of a slow pipe at once, and many of a fast one together.
type tap struct {
	full chan piece
	free chan []byte
	ctx  context.Context // whose cause is why the reading was ended
	end  context.CancelCauseFunc
	last piece
	used int // of its text
}

// piece is what one read of the pipe gave.
type piece struct {
	text []byte
	err  error
}

func newTap(ctx context.Context, pipe io.Reader) *tap {
	const pieces = 8
	t := &tap{full: make(chan piece, pieces), free: make(chan []byte, pieces)}
	t.ctx, t.end = context.WithCancelCause(ctx)
	for range pieces {
		t.free <- nil
	}
	go func() {
		for p := (piece{}); p.err == nil && t.ctx.Err() == nil; t.full <- p {
			select {
			case p.text = <-t.free:
			case <-t.ctx.Done():
				return
			}
			if p.text == nil {
				p.text = make([]byte, bufferBytes)
			}
			n := 0
			if err := par.Catch(func() { n, p.err = pipe.Read(p.text[:bufferBytes]) }); err != nil {
				p.err = err
			}
			p.text = p.text[:n]
		}
	}()
	return t
}

func (t *tap) Read(dst []byte) (n int, err error) {
	// So many bytes at once come from a fast pipe, whose next ones are worth a short wait.
	const burst, patience = 4 << 10, 2 * time.Millisecond
	var deadline <-chan time.Time
	for {
		copied := copy(dst[n:], t.last.text[t.used:])
		switch n, t.used = n+copied, t.used+copied; {
		case n == len(dst), n > 0 && (t.last.err != nil || n < burst && len(t.full) == 0):
			return n, nil //nolint:nilerr // the next call gives the error
		case t.last.err != nil:
			return 0, t.last.err
		case t.last.text != nil:
			t.free <- t.last.text
		}
		if n >= burst && deadline == nil {
			deadline = time.After(patience)
		}
		next, came := t.next(deadline)
		if t.last, t.used = next, 0; !came {
			return n, nil
		}
	}
}

// next waits for a piece. Those that have been taken from the pipe come before the end.
func (t *tap) next(deadline <-chan time.Time) (_ piece, came bool) {
	select {
	case p := <-t.full:
		return p, true
	case <-deadline:
		return piece{}, false
	case <-t.ctx.Done():
	}
	if len(t.full) > 0 {
		return <-t.full, true
	}
	return piece{err: context.Cause(t.ctx)}, true
}

func (t *tap) stop() { t.end(source.ErrStopped) }

func (t *tap) Close() error {
	t.end(io.ErrClosedPipe)
	return nil
}

// peekLive returns up to size first bytes of a pipe. If they are text, it waits only
// for a whole line that is no comment, which is enough to tell the formats apart.
func peekLive(in source.Input, size int) ([]byte, error) {
	for wanted := 1; ; wanted = in.Reader.Buffered() + 1 {
		_, err := in.Reader.Peek(wanted)
		first, _ := in.Reader.Peek(min(size, in.Reader.Buffered()))
		if err != nil && !errors.Is(err, io.EOF) || len(first) == size {
			return first, err
		}
		for line := range bytes.Lines(bytes.ReplaceAll(first, []byte{'\r'}, []byte{'\n'})) {
			if bytes.HasSuffix(line, []byte{'\n'}) && !strings.ContainsRune("\n#%!^@", rune(line[0])) && isText(strings.ToValidUTF8(string(first), "")) {
				return first, nil
			}
		}
		if err != nil {
			return first, err
		}
	}
}
