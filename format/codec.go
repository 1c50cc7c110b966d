package format

import (
	"bytes"
	"compress/bzip2"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// maxWindow is the most that the zstd program decompresses unless it is told to.
const maxWindow = 128 << 20

// packerBytes bounds what a compressor holds. The level and the window of zstd are cut to fit it.
const packerBytes, packerWindow = 2e6, 256 << 10

var errDamaged = errors.New("the file is damaged or cut short")

// codec is a kind of compression.
type codec struct {
	extension string
	magic     func(head string) bool
	window    func(head string) int64 // the bytes of history that unpacking keeps
	open      func(packed io.Reader, room int64) (io.ReadCloser, error)
	create    func(io.Writer) (io.WriteCloser, error) // nil if it is only read
}

var codecs = []codec{
	{".bgz", isBGZF, func(string) int64 { return 32 << 10 }, openBGZF, nil}, // before gzip, of which it is a kind
	{
		".gz", begins("\x1f\x8b\x08"), func(string) int64 { return 32 << 10 },
		func(r io.Reader, _ int64) (io.ReadCloser, error) { return gzip.NewReader(r) },
		func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	},
	{
		".zst", begins("\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"), zstdWindow, // a frame, or the skippable one that pzstd begins with
		func(r io.Reader, room int64) (io.ReadCloser, error) {
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(room)))
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		},
		func(w io.Writer) (io.WriteCloser, error) {
			return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
				zstd.WithWindowSize(packerWindow), zstd.WithLowerEncoderMem(true))
		},
	},
	{
		".bz2", func(head string) bool { return len(head) >= 10 && head[:3] == "BZh" && head[4:10] == "1AY&SY" },
		func(string) int64 { return 4 * 900_000 }, // an index for each byte of the largest block
		func(r io.Reader, _ int64) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil },
		nil,
	},
	{
		".xz", begins("\xfd7zXZ\x00"), xzWindow,
		func(r io.Reader, room int64) (io.ReadCloser, error) {
			// The decoder takes an end between blocks for the end of the stream. Zeros
			// are padding after a whole stream, and an error anywhere else.
			r = io.MultiReader(r, bytes.NewReader(make([]byte, 1024)))
			decoder, err := xz.ReaderConfig{DictCap: int(room)}.NewReader(r)
			return io.NopCloser(decoder), err
		},
		nil,
	},
}

// usualWindow is that of xz by default, and of zstd up to its level 19.
const usualWindow = 8 << 20

func zstdWindow(head string) int64 {
	var h zstd.Header
	if h.Decode([]byte(head)) != nil || h.Skippable {
		return usualWindow
	}
	if h.SingleSegment {
		h.WindowSize = h.FrameContentSize
	}
	const block = 1 << 20 // which the decoder keeps beside the window
	return int64(min(h.WindowSize, maxWindow)) + block
}

// xzWindow reads the size of the dictionary from the first block's header
// (The .xz File Format 1.2.1, sections 3.1 and 5.3.1).
func xzWindow(head string) int64 {
	const streamHeader, lzma2 = 12, "\x21\x01"
	if len(head) < streamHeader+2 {
		return 0
	}
	flags, rest := head[streamHeader+1], head[streamHeader+2:]
	for _, hasSize := range []byte{0x40, 0x80} {
		if _, n := binary.Uvarint([]byte(rest)); flags&hasSize != 0 {
			rest = rest[max(n, 0):]
		}
	}
	if properties, ok := strings.CutPrefix(rest, lzma2); ok && properties != "" {
		if size, err := lzma.DecodeDictCap(properties[0]); err == nil {
			return size
		}
	}
	return usualWindow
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

// unpacker returns what writes the content of an input that begins with head.
func (c codec) unpacker(ctx context.Context, in source.Input, head string) (func(io.Writer) error, error) {
	window := min(c.window(head), maxWindow)
	room := min(max(window, lzma.MinDictCap, run.Free(ctx)/2), maxWindow) // a later frame may ask for more than the first
	// Nothing is known yet of the job, so a refusal asks for the window on top of the limit.
	run.Foresee(ctx, float64(run.Free(ctx)))
	err := run.Take(ctx, "unpacking "+in.Name, float64(window))
	run.Foresee(ctx, 0)
	return func(w io.Writer) error {
		r, err := c.open(in.Reader, room)
		if err == nil {
			defer r.Close()
			_, err = io.Copy(w, r)
		}
		if _, large := errors.AsType[*lzma.ErrDictSize](err); large || errors.Is(err, zstd.ErrWindowSizeExceeded) {
			return fmt.Errorf("its %s compression asks for a window of more than %s; if the file is not damaged, unpack it first or pipe it in unpacked", c.extension, matrix.Bytes(room))
		}
		if err != nil {
			// The cause is not wrapped, lest an unexpected end be taken for the end.
			return fmt.Errorf("its %s compression cannot be undone (%s); %w", c.extension, err.Error(), errDamaged)
		}
		return nil
	}, err
}
