package picture

import (
	"bytes"
	"context"
	"errors"
	"image"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestARefusalsFigureSuffices(t *testing.T) {
	img := paint(image.NewNRGBA(image.Rect(0, 0, 200, 600)), true)
	var c *Compressed
	for name, opts := range map[string]Options{"a rank": {K: 10}, "a quality": {PSNR: 25}} {
		testkit.Suffices(t, name, func(ctx context.Context, memory int64) (err error) {
			opts.Memory, opts.Threads = memory, 1
			c, err = Compress(ctx, img, opts)
			return err
		})
	}
	check(t, img, c) // its arrays are read in several parts
	testkit.Suffices(t, "restoring", func(ctx context.Context, memory int64) error {
		_, err := c.Restore(ctx, RestoreOptions{Threads: 1, Memory: memory})
		return err
	})
}

func FuzzLoad(f *testing.F) {
	var seeds [][]byte
	for _, img := range []image.Image{paint(image.NewNRGBA64(image.Rect(0, 0, 5, 4)), true), paint(image.NewGray(image.Rect(0, 0, 3, 6)), false), image.NewGray(image.Rect(0, 0, 9, 9))} {
		seeds = append(seeds, testkit.Must(Compress(f.Context(), img, Options{K: 2})).file)
	}
	testkit.FuzzArchive(f, 500, seeds, func(t *testing.T, file []byte) {
		c, err := Load(bytes.NewReader(file))
		if err == nil {
			_, err = c.Restore(t.Context(), RestoreOptions{Memory: 10e6})
		}
		if err != nil && !errors.As(err, new(*matrix.ModelError)) && !errors.As(err, new(*matrix.MemoryError)) {
			t.Errorf("got a %T: %v", err, err)
		}
	})
}
