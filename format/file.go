package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// origin says where an input is, and how to read it.
type origin struct {
	name      string    // its path, unless stdin is set
	stdin     io.Reader // read in place of a path
	folder    *folderKind
	home      string             // the folder's path
	sample    string             // what tells it from the other inputs, if it may hold counts
	members   []string           // of the folder
	stamps    []stamp            // of the file, or of the members that are read
	partition []reshape.Constant // what the names of the folders above it say
	size      int64              // on disk, or 0
	opts      Options
	joined    bool            // whether other inputs are read with it
	follows   bool            // whether a folder of its kind comes before it
	crowd     *[]string       // if they are many, the names of the last that was closed
	outer     context.Context // with the account of all the files
	slice     *source.Slice   // the rows that are read, or nil for all
}

// file is one input, which it opens again whenever its reader cannot rewind.
type file struct {
	origin
	run.Log              // on the options
	read    atomic.Int64 // bytes on disk

	account    context.Context // of what it holds and has to close; nil while it is closed
	interrupts []io.Closer     // pipes that a reader's goroutines may be waiting on
	unpacked   []io.ReadCloser // those of them that come from a decompressor
	tap        *tap            // the one that may be live, or nil
	reader     source.Reader
	finished   source.Reader // the first reader that came to the end, for its remarks
	surveyed   *relic        // what another machine found, which stands in for the first reader
	coding     matrix.Coding // as it is stored
	kind       *kind
	used       bool
}

// piped reports whether the file's bytes come only once.
func (f *file) piped() bool { return f.size == 0 && f.folder == nil }

// start brings the file to its first row.
func (f *file) start() error {
	if f.account != nil {
		if !f.used {
			return nil
		}
		if rewind := f.reader.Abilities().Rewind; rewind != nil {
			f.used = false
			return typed(f.name, rewind())
		}
	}
	f.Close()
	f.account = run.Begin(f.outer, 0)
	r, err := f.open(f.account)
	if err == nil && f.reader != nil && !sameColumns(f.reader.Schema(), r.Schema()) {
		err = changed(f.name, "it has other columns")
	}
	if err == nil && r.Abilities().Load != nil { // it has read all that it will
		err = f.drain()
	}
	if err != nil {
		err = f.explain(f.account, err)
		f.Close()
		return cmp.Or(f.unchanged(), typed(f.name, err))
	}
	f.reader, f.used = r, false
	return nil
}

func sameColumns(a, b matrix.Schema) bool {
	return a.Cols == b.Cols && a.Element == b.Element && a.Sparse == b.Sparse && a.Coding == b.Coding &&
		slices.Equal(a.Names, b.Names) && slices.Equal(a.LabelNames, b.LabelNames)
}

func (f *file) open(ctx context.Context) (source.Reader, error) {
	if r := f.surveyed; r != nil {
		f.surveyed = nil
		return r, nil
	}
	opts, ofPartition := reshape.SplitOptions(f.opts, f.partition)
	k, r, err := f.openAsItsKind(ctx, opts)
	if err != nil {
		return nil, err
	}
	run.Defer(ctx, r.Close)
	f.kind, f.coding = k, r.Schema().Coding
	long, isLong := r.(source.LongIntegers)
	if isLong {
		r = long.Reader
	}
	if !k.selects {
		r, err = reshape.Select(f.name, r, opts)
	}
	if err == nil && opts.Transpose {
		r, err = reshape.Transpose(ctx, f.name, reshape.Pick(r), opts)
	}
	if err == nil && isLong && opts.Expect.Cols == 0 {
		r, err = keepDigits(ctx, r, opts.Transpose)
	}
	if err == nil && f.slice != nil && k.binary && !k.seeks && f.unpacked == nil {
		r = reshape.Slice(r, f.slice)
	}
	if err == nil && f.partition != nil {
		r, err = reshape.Label(f.name, r, f.partition, ofPartition)
	}
	return r, err
}

// keepDigits checks an array of 64-bit integers.
func keepDigits(ctx context.Context, r source.Reader, transposed bool) (source.Reader, error) {
	long := reshape.Long{Holds: func(int) bool { return true }}
	if !transposed {
		long.Name = func(j int) string { return strconv.Itoa(reshape.Position(r, j) + 1) }
	}
	return reshape.KeepDigits(ctx, r, long)
}

func (f *file) openAsItsKind(ctx context.Context, opts Options) (*kind, source.Reader, error) {
	if f.folder != nil {
		open := func(path string) (source.Input, error) { return f.input(ctx, path) }
		r, err := f.folder.open(ctx, source.Folder{Name: f.name, Path: f.home, Sample: f.sample, Names: f.members, Open: open, Joined: f.joined, Follows: f.follows}, opts)
		return &f.folder.kind, r, err
	}
	in, err := f.input(ctx, f.name)
	if err != nil {
		return nil, nil, err
	}
	k, err := recognize(in, f.name, f.opts.Format)
	if err == nil {
		k, err = orTyped(in, k, f.name, opts)
	}
	if err == nil {
		err = checkAlone(in, k, opts)
	}
	if err == nil && k.seeks && in.At == nil {
		in, err = stage(ctx, in)
	}
	if err != nil {
		return nil, nil, err
	}
	in.Sample, in.Live = f.sample, in.Live && k.lines
	if k.slices {
		in.Slice = f.slice
	}
	r, err := k.open(ctx, in, opts)
	return k, r, err
}

// rest closes a file that has no index to serve and can be opened again.
func (f *file) rest() {
	if f.size == 0 || f.Abilities().Index != nil {
		return
	}
	if f.Close(); f.crowd != nil && f.reader != nil {
		f.forget()
	}
}

// Close cannot fail, because nothing was written.
func (f *file) Close() error {
	for _, pipe := range f.interrupts {
		pipe.Close()
	}
	if f.account != nil {
		run.End(f.account)
	}
	f.account, f.interrupts, f.unpacked = nil, nil, nil
	return nil
}

func (f *file) Schema() matrix.Schema { return f.reader.Schema() }

func (f *file) Next(ctx context.Context) (matrix.Block, error) {
	f.used = true
	b, err := f.reader.Next(ctx)
	if errors.Is(err, io.EOF) {
		f.finished, err = cmp.Or(f.finished, f.reader), cmp.Or(f.drain(), err)
	} else if err != nil {
		err = f.explain(ctx, err)
	}
	return b, cmp.Or(f.check(b.Len(), err != nil), typed(f.name, err))
}

// explain adds to a reader's error what the reader cannot know.
func (f *file) explain(ctx context.Context, err error) error {
	for _, rest := range f.unpacked {
		if damage := source.Damage(ctx, err, rest); errors.Is(damage, errDamaged) && !errors.Is(err, errDamaged) {
			return fmt.Errorf("%s: %w", f.name, damage)
		}
	}
	if f.joined && strings.Contains(err.Error(), "Options.SkipFooter") {
		return fmt.Errorf("%w (Options.SkipFooter leaves out the last rows of each of the files)", err)
	}
	return err
}

// check vouches for rows that have just been read. The files of a folder are too
// many to look at before the last.
func (f *file) check(_ int, last bool) error {
	if f.folder != nil && !last {
		return nil
	}
	return f.unchanged()
}

func (f *file) Abilities() (can matrix.Abilities) {
	if f.account != nil {
		can = f.reader.Abilities()
	}
	if can.Rewind != nil || !f.piped() {
		can.Rewind = f.start
	}
	return guard(can, f.name, f.check)
}

// informed returns the reader that has seen the most of the file.
func (f *file) informed() source.Reader { return cmp.Or(f.finished, f.reader) }

func (f *file) Locate(row, column int) string { return f.informed().Locate(row, column) }

func (f *file) Remarks() []matrix.Remark { return append(f.Log.Remarks(), f.informed().Remarks()...) }
