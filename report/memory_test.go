package report_test

import (
	"context"
	"image"
	"io"
	"testing"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/picture"
	"github.com/eckart-go/eckart/report"
)

func TestARefusalsFigureSuffices(t *testing.T) {
	wide := testkit.Normal[float32](1, 14, 40_000)
	m := testkit.Must(pca.Fit(t.Context(), wide, pca.Options{K: 10, NoHeldOut: true}))
	photo := image.NewGray(image.Rect(0, 0, 700, 300))
	for i := range photo.Pix {
		photo.Pix[i] = uint8(i % 700 * (i / 700) >> 10)
	}
	opts := picture.Options{K: 2, Threads: 1}
	compressed := testkit.Must(picture.Compress(t.Context(), photo, opts))
	for name, work := range map[string]func(context.Context) error{
		"a page": func(ctx context.Context) error {
			r, err := report.New(ctx, m, matrix.TableOf(wide).Stream(), report.Options{Threads: 1})
			if err != nil {
				return err
			}
			return r.WriteHTML(io.Discard)
		},
		"ranks": func(ctx context.Context) error {
			_, err := report.RankSheet(ctx, photo, 1, compressed, opts)
			return err
		},
	} {
		testkit.Suffices(t, name, func(ctx context.Context, memory int64) error {
			ctx = run.Begin(ctx, memory)
			defer run.End(ctx)
			return work(ctx)
		})
	}
}
