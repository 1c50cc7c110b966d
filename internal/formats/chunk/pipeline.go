package chunk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
)

// Load says what parsing takes, so that the chunks in flight can be kept within
// the memory. It changes no cut and no result.
type Load struct {
	Threads int
	Longest int     // bytes of the longest record that is known to come
	PerByte float64 // bytes of result for a byte of text
	Long    float64 // the same within a record that is longer than a chunk, if it is less
	// Result, if not nil, gives the bytes of a chunk's result where PerByte may fall far short.
	Result func(text []byte) float64
	// Live makes a chunk of whatever has come, without waiting for more.
	Live bool
}

// Bytes returns what a pipeline draws for its longest record: the text while it
// is copied to a larger buffer, and the result. Short ones fit in its buffers.
func (l Load) Bytes() float64 {
	if l.Longest <= headroom {
		return 0
	}
	return 2.5*float64(l.Longest+Size) + l.estimate(l.Longest+Size)
}

// estimate returns the bytes of the result for so much text.
func (l Load) estimate(length int) float64 {
	usual := min(length, Size+headroom)
	return l.PerByte*float64(usual) + cmp.Or(l.Long, l.PerByte)*float64(length-usual)
}

const (
	// headroom is the space before a slot's bytes for the end of the chunk before.
	headroom = Size / 16
	// slotsPerThread is how many chunks a thread may be ahead of the consumer.
	slotsPerThread = 3

	task = "reading its lines"
)

// Pipeline parses ahead of its consumer, by a bounded number of chunks.
type Pipeline[T any] struct {
	ordered chan *slot[T]
	held    *slot[T]
	err     error
	stop    context.CancelFunc
	stopped chan struct{}
	gate    *gate
	live    bool
}

// feed is the input of a pipeline's threads.
type feed[T any] struct {
	ordered        chan *slot[T]
	size, headroom int // of a slot
	live           bool

	mutex  sync.Mutex // guards the fields below
	input  io.Reader
	offset int64
	ended  bool
	turn   chan *remainder // from the chunk taken last
}

type slot[T any] struct {
	buffer, text []byte
	last         bool
	stopped      bool // it is the last, though the text goes on
	err          error
	result       T
	weight       float64 // bytes that it holds beyond those of every slot
	parsed       chan struct{}
	home         chan *slot[T] // where it waits for its thread, in whose cache it is
}

// guard makes a panic of work the slot's error.
func (s *slot[T]) guard(work func()) {
	if err := par.Catch(work); err != nil {
		s.err = err
	}
}

// Start begins to read r; if that is an [*io.SectionReader], from its start and
// on every thread. It calls parse on several threads at once, with a result that
// is zero or left from an earlier chunk, so that its storage can be used again.
// The result may point into text. Only the account of ctx is used.
func Start[T any](ctx context.Context, r io.Reader, load Load, cut Cutter, parse func(text []byte, result *T)) *Pipeline[T] {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	p := &Pipeline[T]{stop: stop, stopped: make(chan struct{}), live: load.Live}
	f := &feed[T]{input: r, size: Size, headroom: headroom, turn: make(chan *remainder, 1)}
	if _, whole := r.(*io.SectionReader); !whole {
		f.live = load.Live
	}
	slotBytes := (1 + load.PerByte) * (Size + headroom)
	workers := run.Workers(ctx, load.Threads, 2*slotBytes)
	slots := max(2, int(min(slotsPerThread, float64(run.Buffers(ctx))/slotBytes/float64(workers))))
	if slotBytes > 2*float64(run.Buffers(ctx)) { // two would take all the margin above the limit
		slots, f.size = 1, max(headroom, int(Size*2*float64(run.Buffers(ctx))/slotBytes))
	}
	if file, ok := r.(*io.SectionReader); ok && file.Size() < int64(f.size) {
		workers, slots, f.size, f.headroom, load.Longest = 1, 1, int(file.Size())+1, 0, 0
	}
	if p.err = run.Take(ctx, task, load.Bytes()); p.err != nil {
		close(p.stopped)
		return p
	}
	p.ordered = make(chan *slot[T], slots*workers)
	p.gate = &gate{Load: load, room: load.Bytes() + float64(run.Buffers(ctx))/2, left: make(chan struct{}, 1)}
	f.ordered = p.ordered
	f.turn <- &remainder{gate: p.gate, cut: cut, expected: load.Longest}
	go func() {
		defer close(p.stopped)
		par.Do(workers, workers, func(_, _ int) {
			free := make(chan *slot[T], slots)
			for range slots {
				free <- &slot[T]{parsed: make(chan struct{}, 1), home: free}
			}
			for s := f.take(ctx, free); s != nil; s = f.take(ctx, free) {
				if s.err == nil && (len(s.text) > 0 || s.last) {
					s.guard(func() { parse(s.text, &s.result) })
				}
				s.parsed <- struct{}{}
			}
		})
	}()
	return p
}

// take reads the next chunk on the thread that will parse it, into its cache.
func (f *feed[T]) take(ctx context.Context, free chan *slot[T]) *slot[T] {
	var s *slot[T]
	select {
	case s = <-free:
	case <-ctx.Done():
		return nil
	}
	f.mutex.Lock()
	if f.ended || ctx.Err() != nil {
		f.mutex.Unlock()
		return nil
	}
	f.ordered <- s
	before, after := f.turn, make(chan *remainder, 1)
	f.turn = after
	if file, ok := f.input.(*io.SectionReader); ok {
		offset, size := f.offset, int64(f.size)
		f.offset += size
		f.ended = f.offset > file.Size()
		f.mutex.Unlock()
		f.read(s, io.NewSectionReader(file, offset, size))
		if s.err == nil && int64(len(s.buffer)-f.headroom) < min(size, file.Size()-offset) {
			s.err = errors.New("the file became shorter while it was read")
		}
	} else {
		f.read(s, f.input)
		f.ended = s.last || s.err != nil
		f.mutex.Unlock()
	}
	rest := <-before
	if s.err == nil {
		s.guard(func() { s.text, s.weight, s.err = rest.join(ctx, s.buffer, f.headroom, s.last && !s.stopped) })
	}
	after <- rest
	return s
}

func (f *feed[T]) read(s *slot[T], r io.Reader) {
	if s.buffer == nil {
		s.buffer = make([]byte, f.headroom+f.size)
	}
	if f.live {
		s.guard(func() { s.stopped = s.readLive(r, f.headroom) })
		return
	}
	s.guard(func() { s.buffer, _, s.err = fill(r, s.buffer[:f.headroom]) })
	s.last = len(s.buffer) < cap(s.buffer)
}

// gate holds back the chunks that are heavier than a slot allows for.
type gate struct {
	Load
	room     float64
	inFlight atomic.Int64
	left     chan struct{} // signals that some of that was given back
}

// await returns once so many more bytes fit in the room. If they never will, they
// go alone or are refused. The chunks come here one at a time, in order.
func (g *gate) await(ctx context.Context, bytes float64) error {
	for held := g.inFlight.Load(); held > 0 && float64(held)+bytes > g.room; held = g.inFlight.Load() {
		select {
		case <-g.left:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if bytes <= g.room {
		return nil
	}
	return run.Check(ctx, task, bytes-g.Bytes())
}

// admit returns the weight of a chunk, for which so many bytes were allocated.
func (g *gate) admit(ctx context.Context, text []byte, allocated int) (float64, error) {
	result := g.estimate(len(text))
	if g.Result != nil {
		result = max(result, g.Result(text))
	}
	if allocated == 0 && result <= g.estimate(Size+headroom) {
		return 0, nil
	}
	weight := float64(allocated) + result
	if err := g.await(ctx, weight); err != nil {
		return 0, err
	}
	g.inFlight.Add(int64(weight))
	return weight, nil
}

func (g *gate) leave(weight float64) {
	g.inFlight.Add(-int64(weight))
	select {
	case g.left <- struct{}{}:
	default:
	}
}

// remainder is the text after the last cut. Each chunk hands it to the next.
type remainder struct {
	*gate
	cut      Cutter
	text     []byte
	retryAt  int // the length at which a long record is next searched for its end
	expected int // the length of the last long record

	// A record that was refused is still measured, so that the figure is enough.
	refusal error
	lost    int
	spans   bool // it has line ends, and so may run to the end of the input
}

// join returns the whole records in the remainder and the bytes of buffer from
// start on, with their weight, and keeps what is left.
func (r *remainder) join(ctx context.Context, buffer []byte, start int, last bool) (text []byte, weight float64, err error) {
	fresh, long, allocated := buffer[start:], len(r.text) > start, 0
	if len(r.text)+r.lost >= source.MaxLine {
		return nil, 0, ErrTooLong
	}
	if long && len(r.text)+len(fresh) > cap(r.text) {
		r.grow(ctx)
	}
	switch {
	case r.refusal != nil:
		if r.lost += len(fresh); !last && (r.spans || !hasLineEnd(fresh)) {
			return nil, 0, nil
		}
		load, what := r.Load, task
		if load.Longest = r.lost; r.spans {
			what = "holding the lines of an open quote or a footer"
		}
		return nil, 0, cmp.Or(run.Check(ctx, what, load.Bytes()), r.refusal)
	case long:
		if r.text = append(r.text, fresh...); !last && (len(r.text) < r.retryAt && !r.Live || !hasLineEnd(fresh)) {
			return nil, 0, nil
		}
		text, allocated = r.text, cap(r.text)
	default:
		text = buffer[start-len(r.text):]
		copy(text, r.text)
	}
	n := r.cut(text, last)
	switch r.retryAt = 0; {
	case long && n == 0:
		r.retryAt = min(len(text)+len(text)/4, source.MaxLine-Size)
		return nil, 0, nil
	case long:
		r.text, r.expected = bytes.Clone(text[n:]), n
	default:
		r.text = append(r.text[:0], text[n:]...)
	}
	weight, err = r.admit(ctx, text[:n], allocated)
	return text[:n], weight, err
}

// grow makes room for another chunk of a long record, or gives the record up.
func (r *remainder) grow(ctx context.Context) {
	size := min(max(len(r.text)+len(r.text)/2, r.expected), source.MaxLine) + Size
	if r.refusal = r.await(ctx, float64(cap(r.text)+size)); r.refusal != nil {
		r.text, r.lost, r.spans = nil, len(r.text), hasLineEnd(r.text)
	} else {
		r.text = append(make([]byte, 0, size), r.text...)
	}
}

// Next returns the result of the next chunk, which is valid until the next
// call, or io.EOF after the last.
func (p *Pipeline[T]) Next(ctx context.Context) (*T, error) {
	for p.err == nil && ctx.Err() == nil {
		p.release()
		select {
		case p.held = <-p.ordered:
		case <-ctx.Done():
			continue
		}
		s := p.held
		var silent <-chan struct{}
		if p.live {
			silent = ctx.Done()
		}
		select {
		case <-s.parsed:
		case <-silent: // the slot stays with its thread, so nothing can follow
			p.held, p.err = nil, ctx.Err()
			p.stop()
			continue
		}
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

// Ended reports whether the chunk that was delivered is the last.
func (p *Pipeline[T]) Ended() bool { return errors.Is(p.err, io.EOF) }

// release gives the slot that was delivered back to its thread.
func (p *Pipeline[T]) release() {
	s := p.held
	if s == nil {
		return
	}
	if s.weight*float64(cap(p.ordered)) > p.gate.room {
		s.result = *new(T) // not every slot can keep one so large
	}
	weight := s.weight
	p.held, s.text, s.weight = nil, nil, 0
	p.gate.leave(weight)
	s.home <- s
}

// Close stops the threads and lets go of the chunks. Nothing can interrupt a read
// from a silent pipe, so a thread that is in one is left to end when the read does.
func (p *Pipeline[T]) Close() {
	p.stop()
	p.err, p.ordered, p.held, p.gate = cmp.Or(p.err, io.ErrClosedPipe), nil, nil, nil
	select {
	case <-p.stopped:
	case <-time.After(time.Second):
	}
}
