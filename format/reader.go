package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Reader reads the rows of one or more files. It is a [matrix.Dataset]. Only
// Progress, Stop and its Index are safe for concurrent use.
type Reader struct {
	ctx      context.Context // of Open, with the reader's account
	name     string
	sources  []string
	na       []string
	memory   int64
	files    []*file
	sheet    *file // of Options.Metadata, or nil
	disk     disk  // while the files are found
	listings []listing
	remarks  run.Log        // on folders
	stream   matrix.Dataset // the files as one, spooled if they come only once
	picked   matrix.Dataset // some genes of allGenes, or nil
	stop     func()         // nil unless the stream is live

	err        error        // what ended this pass
	delivered  int          // rows in this pass
	rows, done atomic.Int64 // in all, or 0 while unknown; and read since the last Rewind
}

// laterFileBytes is what a refusal allows for the reader of a file that has not been opened yet.
const laterFileBytes = 32e6

var errClosed = errors.New("the reader is closed")

// Open starts reading the named files and folders as one data set, whose
// columns are matched by name. The name "-" is opts.Stdin. Cancelling ctx also
// ends the reading later on. So does an input that changes, with [ErrChanged].
func Open(ctx context.Context, opts Options, names ...string) (*Reader, error) {
	r := newReader(ctx, &opts, names)
	err := check(opts)
	if err == nil {
		err = cmp.Or(r.findMetadata(opts), r.find(opts, names))
	}
	if err == nil {
		r.settle(ctx)
		if len(r.files) > 1 {
			run.Foresee(r.ctx, laterFileBytes)
		}
		r.stream, err = join(r.name, r.files, &r.remarks)
		run.Foresee(r.ctx, 0)
	}
	if err == nil {
		r.stream, err = watchForCodes(r.ctx, r.name, r.stream, r.files[0].size, opts, &r.remarks)
	}
	if err == nil && r.sheet != nil {
		r.stream, err = r.withMetadata(opts)
	}
	if err != nil {
		r.Close()
		return nil, cmp.Or(ctx.Err(), r.Unchanged(), typed(r.name, err))
	}
	r.rows.Store(int64(r.stream.Schema().Rows))
	if r.stream.Schema().Live {
		r.stop = r.files[0].tap.stop
	}
	if !opts.OnePass && !opts.Live && r.stream.Abilities().Rewind == nil {
		spool := dataset.NewSpool(r.ctx, r.stream)
		run.Defer(r.ctx, spool.Close)
		r.stream = spool
	}
	if r.stream.Schema().Chosen != nil {
		r.picked = reshape.Pick(allGenes{r})
	}
	return r, nil
}

// newReader returns a reader without files, and completes the options.
func newReader(ctx context.Context, opts *Options, names []string) *Reader {
	r := &Reader{ctx: run.Begin(ctx, opts.Memory), memory: opts.Memory, sources: slices.Clone(names), na: slices.Concat(opts.NA, opts.Expect.NA)}
	opts.NA = withDeclaredCodes(*opts, &r.remarks)
	return r
}

// find lists the files that the names stand for.
func (r *Reader) find(opts Options, names []string) error {
	if len(names) == 0 {
		return errors.New("no file to read was named")
	}
	if opts.Transpose {
		opts.Expect, opts.Keep = matrix.Contract{Coding: opts.Expect.Coding}, nil // the rest speaks of the file's rows
	}
	r.disk = disk{opts.FS, map[string][]fs.DirEntry{}}
	defer clear(r.disk.listed)
	if documents, err := r.findDocuments(names, opts); err != nil {
		return err
	} else if documents != nil {
		r.files, names = []*file{documents}, nil
	}
	for i, name := range names {
		if name == "-" && slices.Index(names, name) < i {
			return typed(name, errors.New(`standard input ("-") can be read only once`))
		}
		files, err := r.findInputs(name, opts)
		if err != nil {
			return typed(name, err)
		}
		r.files = append(r.files, files...)
	}
	var crowd *[]string
	if len(r.files) > few {
		crowd = new([]string)
		if err := run.Take(r.ctx, "listing "+run.Counted(len(r.files), "file"), float64(len(r.files))*bytesPerFile); err != nil {
			return err
		}
	}
	nameSamples(r.files)
	met := map[*folderKind]bool{}
	for _, f := range r.files {
		f.outer, f.joined, f.crowd = r.ctx, len(r.files) > 1, crowd
		f.follows, met[f.folder] = met[f.folder], true
		if err := f.stamp(); err != nil {
			return typed(f.name, err)
		}
	}
	if r.name = r.files[0].name; len(r.files) > 1 {
		r.warnOfRepeats()
		r.name = fmt.Sprintf("%s and %d more", r.name, len(r.files)-1)
	}
	return nil
}

// Schema describes the rows. Their number is known after the first pass.
func (r *Reader) Schema() matrix.Schema {
	if r.picked != nil {
		return r.picked.Schema()
	}
	return r.schema()
}

func (r *Reader) schema() matrix.Schema {
	schema := r.stream.Schema()
	schema.Rows, schema.Sources, schema.NA = int(r.rows.Load()), r.sources, r.na
	schema.Transposed = r.files[0].opts.Transpose
	return schema
}

// Abilities states what the files allow. Rewind is nil only for a pipe under
// Options.OnePass; any other pipe is kept in a temporary file as it is read.
func (r *Reader) Abilities() matrix.Abilities {
	if r.picked == nil || errors.Is(r.err, errClosed) {
		return r.abilities()
	}
	can := r.picked.Abilities()
	can.Whole = allGenes{r}
	return can
}

func (r *Reader) abilities() matrix.Abilities {
	if errors.Is(r.err, errClosed) {
		return matrix.Abilities{}
	}
	can := guard(r.stream.Abilities(), r.name, r.check)
	if can.Rewind != nil {
		can.Rewind = r.Rewind
	}
	return can
}

// check counts rows that have been read. Each file has vouched for its own, but
// a pass is whole only if all are still as they were at its end.
func (r *Reader) check(rows int, last bool) error {
	if r.done.Add(int64(rows)); !last {
		return nil
	}
	return r.Unchanged()
}

// Next returns the next rows, or io.EOF after the last.
func (r *Reader) Next(ctx context.Context) (matrix.Block, error) {
	if r.picked != nil {
		return r.picked.Next(ctx)
	}
	return r.next(ctx)
}

func (r *Reader) next(ctx context.Context) (matrix.Block, error) {
	if r.err != nil {
		return matrix.Block{}, r.err
	}
	b, err := r.stream.Next(ctx)
	r.delivered += b.Len()
	err = cmp.Or(r.check(b.Len(), err != nil), err)
	ended := errors.Is(err, io.EOF)
	switch rows := int(r.rows.Load()); {
	case rows > 0 && (r.delivered > rows || ended && r.delivered < rows):
		err = changed(r.name, fmt.Sprintf("it no longer has %d rows", rows))
	case ended:
		r.rows.Store(int64(r.delivered))
		err = io.EOF
	case err == nil:
		return b, nil
	default:
		err = cmp.Or(r.ctx.Err(), err)
	}
	r.err = typed(r.name, err)
	return matrix.Block{}, r.err
}

// Rewind starts again at the first row. It costs nothing if none has been read.
func (r *Reader) Rewind() error {
	r.done.Store(0)
	if r.delivered == 0 && r.err == nil || errors.Is(r.err, errClosed) {
		return r.err
	}
	rewind := r.stream.Abilities().Rewind
	if rewind == nil {
		pipe := r.files[slices.IndexFunc(r.files, (*file).piped)].name
		return typed(pipe, fmt.Errorf("%s cannot be read twice: %w", pipe, errors.ErrUnsupported))
	}
	r.delivered, r.err = 0, typed(r.name, rewind())
	return r.err
}

// Load returns every row at once, whatever was read before, unless that takes
// more than limit bytes; 0 stands for Options.Memory. The block must not be
// changed, nor used after Close. Rewind before going on with Next.
func (r *Reader) Load(ctx context.Context, limit int64) (matrix.Block, error) {
	ctx = run.Begin(ctx, cmp.Or(limit, r.memory))
	defer run.End(ctx)
	all, err := r.collect(ctx)
	return all.Block, err
}

func (r *Reader) collect(ctx context.Context) (matrix.Table, error) {
	if r.Abilities().Rewind == nil {
		// What is left of a pipe must not pass for the whole.
		if err := r.Rewind(); err != nil {
			return matrix.Table{}, err
		}
	}
	all, err := dataset.Collect(ctx, r)
	if err = typed(r.name, err); r.delivered > 0 {
		r.err = cmp.Or(r.err, err) // or Next would skip the rows that were given up
	}
	all.From = r
	return all, err
}

// Locate describes a cell of a row that was delivered, in its file's own terms.
func (r *Reader) Locate(row, column int) string {
	return cmp.Or(r.picked, r.stream).Locate(row, column)
}

// Remarks say how the files were read. They are complete after io.EOF.
func (r *Reader) Remarks() []matrix.Remark {
	all := r.remarks.Remarks()
	if len(r.files) > 1 {
		all = append(all, remarksOf(r.files)...)
	}
	return append(all, r.stream.Remarks()...)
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

// Close releases the files, their memory and the spool. No block may be used
// afterwards, but Schema, Locate and Remarks still work.
func (r *Reader) Close() error {
	r.err = typed(r.name, errClosed)
	for _, f := range r.files {
		f.Close()
	}
	run.End(r.ctx)
	return nil
}
