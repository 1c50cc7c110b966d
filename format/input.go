package format

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const bufferBytes = 64 << 10

// maxWindow is the most that the zstd program decompresses unless it is told to.
const maxWindow = 128 << 20

// codec is a kind of compression.
type codec struct {
	extension string
	magic     func(head string) bool
	open      func(io.Reader) (io.ReadCloser, error)
	create    func(io.Writer) (io.WriteCloser, error) // nil if it is only read
}

var codecs = []codec{
	{
		".gz", begins("\x1f\x8b\x08"),
		func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
		func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	},
	{
		".zst", begins("\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"), // a frame, or the skippable one that pzstd begins with
		func(r io.Reader) (io.ReadCloser, error) {
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		},
		func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1)) },
	},
	{
		".bz2", func(head string) bool { return len(head) >= 10 && head[:3] == "BZh" && head[4:10] == "1AY&SY" },
		func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil },
		nil,
	},
	{
		".xz", begins("\xfd7zXZ\x00"),
		func(r io.Reader) (io.ReadCloser, error) {
			decoder, err := xz.NewReader(r)
			return io.NopCloser(decoder), err
		},
		nil,
	},
}

// extensions returns a name's extension in lower case, and the compression
// that a further one stands for.
func extensions(name string) (string, *codec) {
	name = strings.ToLower(filepath.Base(name))
	for i, c := range codecs {
		if stem, ok := strings.CutSuffix(name, c.extension); ok {
			return filepath.Ext(stem), &codecs[i]
		}
	}
	return filepath.Ext(name), nil
}

// head returns the first bytes of an input that is not empty.
func head(in source.Input) (string, error) {
	first, err := in.Reader.Peek(512)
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
			return source.Input{Name: in.Name, Reader: f.pump(ctx, func(w io.Writer) error { return unpack(w, in.Reader, c) })}, nil
		}
	}
	return in, nil
}

func unpack(w io.Writer, packed io.Reader, c codec) error {
	r, err := c.open(packed)
	if err == nil {
		defer r.Close()
		_, err = io.Copy(w, r)
	}
	if err != nil {
		// The cause is not wrapped, lest an unexpected end be taken for the end.
		return fmt.Errorf("its %s compression cannot be undone (%s); the file is damaged or cut short", c.extension, err.Error())
	}
	return nil
}

// stored opens the bytes as they are.
func (f *file) stored(ctx context.Context, path string) (source.Input, error) {
	in, stream := source.Input{Name: f.name}, f.stdin
	if stream == nil {
		opened, err := os.Open(path)
		if err != nil {
			return in, cannotRead(path, err)
		}
		run.Defer(ctx, opened.Close)
		in.Name, stream = path, opened
	}
	f.read.Store(0)
	opened, ok := stream.(*os.File)
	if !ok || f.size == 0 && f.folder == nil {
		in.Reader = f.pump(ctx, func(w io.Writer) error {
			_, err := io.Copy(w, stream)
			return err
		})
		return in, nil
	}
	info, err := opened.Stat()
	if err != nil {
		return in, cannotRead(path, err)
	}
	in.At, in.Size = counter{opened, &f.read}, info.Size()
	in.Map = func(ctx context.Context, offset, size int64) []byte {
		return scratch.Borrow(ctx, opened, offset, size, f.unchanged)
	}
	in.Reader = bufio.NewReaderSize(io.NewSectionReader(in.At, 0, in.Size), bufferBytes)
	return in, nil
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
func (f *file) pump(ctx context.Context, produce func(io.Writer) error) *bufio.Reader {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	run.Defer(ctx, func() error { stop(); return nil })
	f.interrupts = append(f.interrupts, r)
	go func() { w.CloseWithError(produce(w)) }()
	return bufio.NewReaderSize(r, bufferBytes)
}

// stage copies an input to where it can be read in any order.
func stage(ctx context.Context, in source.Input) (source.Input, error) {
	in, err := in.Stage(ctx, source.MaxUnpacked+1)
	if in.Size > source.MaxUnpacked {
		return in, in.Errorf("from a pipe or a compressed file this format is limited to %s; name the plain file", matrix.Bytes(source.MaxUnpacked))
	}
	return in, err
}
