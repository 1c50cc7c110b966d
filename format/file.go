package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/formats/images"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// file is one input, which it opens again whenever its reader cannot rewind.
type file struct {
	name   string // for messages
	path   string
	stdin  io.Reader // read in place of path, if set
	folder *folderKind
	opts   source.Options
	size   int64        // on disk, or 0
	read   atomic.Int64 // bytes of that

	firstImages *atomic.Pointer[images.Reader] // shared by the inputs, if there are several

	ctx        context.Context
	reader     source.Reader
	finished   source.Reader  // the first reader that came to the end, for its remarks
	remarks    source.Remarks // on the options
	cleanups   []func() error // to run last first; nil while the file is closed
	interrupts []io.Closer    // pipes that a reader's goroutines may be waiting on
	used       bool
	once       bool // whether it can be read only once
	elastic    bool
}

// start returns the file at its first row.
func (f *file) start(ctx context.Context) (source.Reader, error) {
	f.ctx = ctx
	if f.cleanups != nil && (!f.used || source.Rewind(f.reader) == nil) {
		f.used = false
		return f, nil
	}
	if f.once {
		return nil, fmt.Errorf("%s cannot be read twice", f.name)
	}
	f.Close()
	r, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	if f.reader != nil && !sameColumns(f.reader.Schema(), r.Schema()) {
		return nil, fmt.Errorf("%s: its columns changed while it was read", f.name)
	}
	f.reader, f.used = r, false
	f.once = f.size == 0 && f.folder == nil && source.Rewind(r) != nil
	return f, nil
}

func sameColumns(a, b matrix.Schema) bool {
	return a.Cols == b.Cols && a.Element == b.Element && a.Sparse == b.Sparse &&
		slices.Equal(a.Names, b.Names) && slices.Equal(a.LabelNames, b.LabelNames)
}

func (f *file) open(ctx context.Context) (source.Reader, error) {
	var k *kind
	var r source.Reader
	var err error
	if f.folder != nil {
		k = &f.folder.kind
		r, err = f.folder.open(ctx, f.path, f.opts, func(path string) (source.Input, error) { return f.input(ctx, path) })
	} else {
		k, r, err = f.openAsItsKind(ctx)
	}
	if err != nil {
		return nil, err
	}
	f.onClose(func() error { return r.Close() })
	if err := joinImages(f.firstImages, r); err != nil {
		return nil, err
	}
	f.elastic = k.elastic && !f.opts.Transpose && !f.opts.Selects()
	f.warnOfUnused(k)
	if !k.selects {
		selected, err := reshape.Select(f.name, r, f.opts)
		if err != nil {
			return nil, err
		}
		r = selected
	}
	if f.opts.Transpose {
		turned, err := reshape.Transpose(ctx, f.name, r, f.opts)
		if err != nil {
			return nil, err
		}
		r = turned
	}
	return r, nil
}

func (f *file) openAsItsKind(ctx context.Context) (*kind, source.Reader, error) {
	in, err := f.input(ctx, f.path)
	if err != nil {
		return nil, nil, err
	}
	k, err := recognize(in, f.path, f.opts.Format)
	if err == nil && k.seeks && in.At == nil {
		in, err = f.stage(in)
	}
	if err != nil {
		return nil, nil, err
	}
	r, err := k.open(ctx, in, f.opts)
	return k, r, err
}

// warnOfUnused names the options that were given but mean nothing to the format.
func (f *file) warnOfUnused(k *kind) {
	o := f.opts
	for _, option := range []struct {
		flag  string
		given bool
	}{
		{"--skip", o.Skip > 0}, {"--skip-after-header", o.SkipAfterHeader > 0}, {"--skip-footer", o.SkipFooter > 0},
		{"--triplets", len(o.Triplets) > 0}, {"--sheet", o.Sheet != ""}, {"--array", o.Array != ""},
		{"--field", o.Field != ""}, {"--width", o.Width > 0},
	} {
		if option.given && !slices.Contains(k.takes, option.flag) {
			f.remarks.Warnf("%s: %s does not apply to the %s format, and is ignored", f.name, option.flag, k.name)
		}
	}
}

func (f *file) onClose(cleanup func() error) { f.cleanups = append(f.cleanups, cleanup) }

// rest closes a file that has no index to serve and can be opened again.
func (f *file) rest() {
	if f.Index() == nil && f.size > 0 {
		f.Close()
	}
}

func (f *file) Close() (err error) {
	for _, pipe := range f.interrupts {
		pipe.Close()
	}
	for _, cleanup := range slices.Backward(f.cleanups) {
		err = errors.Join(err, cleanup())
	}
	f.cleanups, f.interrupts = nil, nil
	return err
}

func (f *file) Schema() matrix.Schema { return f.reader.Schema() }

func (f *file) Next(ctx context.Context) (matrix.Block, error) {
	f.used = true
	b, err := f.reader.Next(ctx)
	if errors.Is(err, io.EOF) && f.finished == nil {
		f.finished = f.reader
	}
	return b, err
}

func (f *file) Rewind() error {
	_, err := f.start(f.ctx)
	return err
}

func (f *file) Index() matrix.Index { return source.IndexOf(f.reader) }

func (f *file) Load(ctx context.Context, limit int64) (matrix.Block, error) {
	return source.Load(ctx, f.reader, limit)
}

// informed returns the reader that has seen the most of the file.
func (f *file) informed() source.Reader {
	if f.finished != nil {
		return f.finished
	}
	return f.reader
}

func (f *file) Locate(row, column int) string { return f.informed().Locate(row, column) }

func (f *file) Notes() []string { return f.informed().Notes() }

func (f *file) Warnings() []string {
	return slices.Concat(f.remarks.Warnings(), f.informed().Warnings())
}
