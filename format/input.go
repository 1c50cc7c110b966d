package format

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const (
	bufferBytes = 64 << 10
	headBytes   = 512 // by which a format is told
)

// head returns the first bytes of an input that is not empty.
func head(in source.Input) (string, error) {
	peek := in.Reader.Peek
	if in.Live {
		peek = func(size int) ([]byte, error) { return peekLive(in, size) }
	}
	first, err := peek(headBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return "", in.Errorf("%w", err)
	case len(first) == 0:
		return "", in.Errorf("it is empty")
	}
	return string(first), nil
}

// input opens a path, or standard input, and undoes its compression, which is
// told by the content: browsers unpack a download and leave its name.
func (f *file) input(ctx context.Context, path string) (source.Input, error) {
	in, err := f.stored(ctx, path)
	if err != nil {
		return in, err
	}
	first, err := head(in)
	if err != nil {
		return in, err
	}
	for _, c := range codecs {
		if c.magic(first) {
			unpack, err := c.unpacker(ctx, in, first)
			if err != nil {
				return in, err
			}
			content := f.pump(ctx, unpack)
			f.unpacked = append(f.unpacked, content)
			return source.Input{Name: in.Name, Reader: bufio.NewReaderSize(content, bufferBytes)}, nil
		}
	}
	return in, nil
}

// drain unpacks what a reader has left, because the checksum comes last.
func (f *file) drain() error {
	for _, rest := range f.unpacked {
		if _, err := io.Copy(io.Discard, rest); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

// stored opens the bytes as they are.
func (f *file) stored(ctx context.Context, path string) (source.Input, error) {
	in, stream := source.Input{Name: f.name}, f.stdin
	f.read.Store(0)
	if stream == nil && f.opts.FS != nil {
		at, opened, err := disk{fs: f.opts.FS}.openAt(path)
		if err != nil {
			return in, err
		}
		run.Defer(ctx, opened.Close)
		return f.seekable(path, at, f.size), nil
	}
	if stream == nil {
		if info, err := os.Stat(path); err == nil && f.crowd != nil && regularSize(info) > 0 {
			return f.seekable(path, reopened(path), info.Size()), nil
		}
		opened, err := os.Open(path)
		if err != nil {
			return in, cannotRead(path, err)
		}
		run.Defer(ctx, opened.Close)
		in.Name, stream = path, opened
	}
	opened, ok := stream.(*os.File)
	if f.piped() && !f.joined && mayBeLive(f.opts) {
		f.tap = newTap(ctx, stream)
		f.interrupts = append(f.interrupts, f.tap)
		in.Reader, in.Live = bufio.NewReaderSize(f.tap, bufferBytes), true
		return in, nil
	}
	if !ok || f.piped() {
		in.Reader = bufio.NewReaderSize(f.pump(ctx, func(w io.Writer) error {
			_, err := io.Copy(w, stream)
			return err
		}), bufferBytes)
		return in, nil
	}
	info, err := opened.Stat()
	if err != nil {
		return in, cannotRead(path, err)
	}
	in = f.seekable(in.Name, opened, info.Size())
	in.Map = func(ctx context.Context, offset, size int64) []byte {
		return scratch.Borrow(ctx, opened, offset, size, f.unchanged)
	}
	return in, nil
}

func (f *file) seekable(name string, bytes io.ReaderAt, size int64) source.Input {
	at := counter{bytes, &f.read}
	return source.Input{Name: name, At: at, Size: size, Reader: bufio.NewReaderSize(io.NewSectionReader(at, 0, size), bufferBytes)}
}

func cannotRead(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

type counter struct {
	io.ReaderAt
	read *atomic.Int64
}

func (c counter) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(p, offset)
	c.read.Add(int64(n))
	return n, err
}

// pump returns what produce writes on a goroutine of its own. So unpacking runs
// beside parsing, and a pipe that stays silent cannot hold up a cancellation.
func (f *file) pump(ctx context.Context, produce func(io.Writer) error) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	run.Defer(ctx, func() error { stop(); return nil })
	f.interrupts = append(f.interrupts, r)
	go func() { w.CloseWithError(par.Catch(func() { w.CloseWithError(produce(w)) })) }() // the first close counts
	return r
}

// stage copies an input to where it can be read in any order.
func stage(ctx context.Context, in source.Input) (source.Input, error) {
	in, err := in.Stage(ctx, source.MaxUnpacked+1)
	if in.Size > source.MaxUnpacked {
		return in, in.Errorf("from a pipe or a compressed file this format is limited to %s; name the plain file", matrix.Bytes(source.MaxUnpacked))
	}
	return in, err
}
