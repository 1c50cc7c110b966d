package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/formats/images"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/spool"
	"github.com/eckart-go/eckart/matrix"
)

// Reader reads the rows of one or more files. It is a [matrix.Stream] with
// every optional ability. Only Progress and its Index are safe for concurrent use.
type Reader struct {
	ctx     context.Context // of Open, for Rewind
	name    string
	opts    source.Options
	files   []*file
	remarks source.Remarks // on folders
	parsed  source.Reader  // the files as one stream
	stream  matrix.Stream  // parsed, or the spool once it is complete

	spool      *spool.Spool
	wantsSpool bool
	err        error // what ended this pass

	delivered  int          // rows in this pass
	rows, done atomic.Int64 // in all, or 0 while unknown; and read since the last Rewind
}

// Open starts reading the named files and folders as one data set, whose
// columns are matched by name. The name "-" is opts.Stdin. Cancelling ctx also
// ends the reading later on.
func Open(ctx context.Context, opts Options, names ...string) (*Reader, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("no file to read was named")
	}
	r := &Reader{ctx: ctx, opts: opts.forReaders()}
	if err := r.open(opts, names); err != nil {
		r.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return r, nil
}

func (r *Reader) open(opts Options, names []string) (err error) {
	for i, name := range names {
		if name == "-" && slices.Index(names, name) < i {
			return errors.New(`standard input ("-") can be read only once`)
		}
		files, err := find(name, r.opts, opts.Stdin, &r.remarks)
		if err != nil {
			return err
		}
		r.files = append(r.files, files...)
	}
	if r.name = r.files[0].name; len(r.files) == 1 {
		r.parsed, err = r.files[0].start(r.ctx)
	} else {
		r.name = fmt.Sprintf("%s and %d more", r.name, len(r.files)-1)
		parts := make([]reshape.Part, len(r.files))
		var firstImages atomic.Pointer[images.Reader]
		for i, f := range r.files {
			f.firstImages = &firstImages
			parts[i] = reshape.Part{
				Name: f.name, Rest: f.rest, Elastic: func() bool { return f.elastic },
				Open: func(context.Context) (source.Reader, error) { return f.start(r.ctx) },
			}
		}
		r.parsed, err = reshape.Chain(r.ctx, parts)
	}
	if err != nil {
		return err
	}
	if r.stream = r.parsed; r.parsed.Schema().Cols == 0 {
		return fmt.Errorf("%s: it has no rows", r.name)
	}
	r.rows.Store(int64(r.parsed.Schema().Rows))
	if !opts.OnePass && r.unrepeatable() != nil {
		r.Spool()
	}
	return nil
}

// unrepeatable returns a file that cannot be read again, if there is one.
func (r *Reader) unrepeatable() *file {
	for _, f := range r.files {
		if f.once {
			return f
		}
	}
	return nil
}

// Schema describes the rows. Their number is known after the first pass.
func (r *Reader) Schema() matrix.Schema {
	schema := r.parsed.Schema()
	schema.Rows = int(r.rows.Load())
	return schema
}

// Spool asks that the rows be kept in a temporary binary file as they are
// parsed, from the next start of a pass. After that pass the file serves
// Rewind, Index and Load. A reader that has an index needs no spool and makes none.
func (r *Reader) Spool() { r.wantsSpool = source.IndexOf(r.stream) == nil }

// Next returns the next rows, or io.EOF after the last.
func (r *Reader) Next(ctx context.Context) (matrix.Block, error) {
	if r.err != nil {
		return matrix.Block{}, r.err
	}
	if r.wantsSpool && r.spool == nil && r.delivered == 0 {
		r.spool = spool.New(r.name, r.parsed.Schema())
	}
	b, err := r.stream.Next(ctx)
	r.delivered += b.Len()
	r.done.Add(int64(b.Len()))
	ended := errors.Is(err, io.EOF)
	switch rows := int(r.rows.Load()); {
	case rows > 0 && (r.delivered > rows || ended && r.delivered < rows):
		err = fmt.Errorf("%s: it had %d rows, but no longer does; it changed while it was read", r.name, rows)
	case err == nil && r.spooling():
		err = r.spool.Write(b)
	case ended:
		r.rows.Store(int64(r.delivered))
		err = cmp.Or(r.finishSpool(), io.EOF)
	case err != nil:
		err = cmp.Or(r.ctx.Err(), err)
	}
	if r.err = err; err != nil {
		return matrix.Block{}, err
	}
	return b, nil
}

func (r *Reader) spooling() bool { return r.spool != nil && r.stream != matrix.Stream(r.spool) }

func (r *Reader) finishSpool() error {
	if !r.spooling() {
		return nil
	}
	if err := r.spool.Finish(r.opts); err != nil {
		return err
	}
	r.stream = r.spool
	return nil
}

// Rewind starts again at the first row.
func (r *Reader) Rewind() error {
	if r.delivered == 0 && r.err == nil {
		r.done.Store(0)
		return nil
	}
	switch pipe := r.unrepeatable(); {
	case pipe != nil && r.spool == nil:
		return fmt.Errorf("%s cannot be read twice: %w", pipe.name, errors.ErrUnsupported)
	case pipe != nil && r.spooling():
		if err := source.Each(r.ctx, r, func(matrix.Block) error { return nil }); err != nil {
			return err
		}
	case r.spooling():
		r.spool.Close()
		r.spool = nil
	}
	r.delivered, r.err = 0, source.Rewind(r.stream)
	r.done.Store(0)
	return r.err
}

// Index returns a way to read any rows, or nil if the format has none and no
// spool is complete.
func (r *Reader) Index() matrix.Index {
	if index := source.IndexOf(r.stream); index != nil {
		return countedIndex{index, &r.done}
	}
	return nil
}

type countedIndex struct {
	matrix.Index
	done *atomic.Int64
}

func (x countedIndex) ReadRows(from, to int, scratch *[]byte) (matrix.Block, error) {
	if from < 0 || from >= to || to > x.Len() {
		return matrix.Block{}, &matrix.ShapeError{Problem: fmt.Sprintf("rows %d to %d are not a range within %d rows", from, to, x.Len())}
	}
	x.done.Add(int64(to - from))
	return x.Index.ReadRows(from, to, scratch)
}

// Load returns every row at once, as [matrix.Loader] describes. The block may
// be the file itself, mapped into memory: it must not be changed, nor used
// after Close.
func (r *Reader) Load(ctx context.Context, limit int64) (matrix.Block, error) {
	return source.Load(ctx, r.stream, limit)
}

// Locate describes a cell of a row that was delivered, in its file's own terms.
func (r *Reader) Locate(row, column int) string { return r.parsed.Locate(row, column) }

// Notes say how the files were read. They are complete after io.EOF.
func (r *Reader) Notes() []string { return r.gather(remarker.Notes) }

// Warnings say what may not be as the user meant. They are complete after io.EOF.
func (r *Reader) Warnings() []string { return r.gather(remarker.Warnings) }

type remarker interface {
	Notes() []string
	Warnings() []string
}

func (r *Reader) gather(of func(remarker) []string) (texts []string) {
	all := slices.Concat(of(&r.remarks), of(r.parsed))
	for _, f := range r.files {
		all = append(all, of(f)...)
	}
	seen := map[string]bool{}
	for _, text := range all {
		if !seen[text] {
			texts, seen[text] = append(texts, text), true
		}
	}
	return texts
}

// Progress tells how far the current pass has come: in rows if their number is
// known, and otherwise in bytes. The total is 0 if neither is known.
func (r *Reader) Progress() (done, total int64) {
	if total = r.rows.Load(); total > 0 {
		// Passes over the index follow one another without a Rewind.
		return (r.done.Load()-1)%total + 1, total
	}
	sized := true
	for _, f := range r.files {
		done, total, sized = done+f.read.Load(), total+f.size, sized && f.size > 0
	}
	if !sized {
		return done, 0
	}
	return min(done, total), total
}

// Close releases the files and removes the spool. No block may be used afterwards.
func (r *Reader) Close() (err error) {
	r.err = errors.New("the reader is closed")
	for _, f := range r.files {
		err = errors.Join(err, f.Close())
	}
	if r.spool != nil {
		err = errors.Join(err, r.spool.Close())
	}
	return err
}
