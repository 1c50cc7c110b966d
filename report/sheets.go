package report

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/report/sheet"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/picture"
)

// SheetComponents is the most components that a sheet shows.
const SheetComponents = 64

// sheetRows is the most rows that a sheet shows, and how many tiles stand side by side.
const sheetRows = 8

// CheckShape reports rows of cols values that are no pictures of a shape.
func CheckShape(shape matrix.PixelLayout, cols int) error {
	if err := raster.CheckSize(shape.Width, shape.Height); err != nil {
		return &matrix.OptionError{Option: "Shape", Problem: err.Error()}
	}
	if shape.Channels != 1 && shape.Channels != 3 {
		return matrix.OptionErrorf("Shape", "a picture has 1 channel or 3, not %d", shape.Channels)
	}
	switch size := shape.Width * shape.Height * shape.Channels; {
	case size > cols:
		return matrix.OptionErrorf("Shape", "a picture of %dx%dx%d has %d values, but a row has only %d", shape.Height, shape.Width, shape.Channels, size, cols)
	case size < cols:
		return matrix.OptionErrorf("Shape",
			"a picture of %dx%dx%d has %d values, but a row has %d; Options.ID or Options.Exclude leaves out a column that is no pixel",
			shape.Height, shape.Width, shape.Channels, size, cols)
	}
	return nil
}

// ComponentSheet draws the first rows of components as pictures of a shape, with
// the captions prefix1 and on.
func ComponentSheet(components *matrix.Dense[float64], prefix string, shape matrix.PixelLayout) (image.Image, error) {
	if err := CheckShape(shape, components.Cols); err != nil {
		return nil, err
	}
	count := min(components.Rows, SheetComponents)
	if err := run.Check(context.Background(), sheetTask, sheetMemory(shape, count)); err != nil {
		return nil, err
	}
	var tiles []sheet.Tile
	for i, name := range columns.Numbered(prefix, count) {
		tiles = append(tiles, sheet.Tile{Image: sheet.Shrink(sheet.Signed(components.Row(i), shape)), Caption: name})
	}
	return sheet.Draw(tiles, sheetRows)
}

// ReconstructionSheet draws a few complete rows from all over the data as
// pictures of a shape, each above what the model makes of it. If the shape has no
// Bits, black and white are the least and the largest of their values.
func ReconstructionSheet(ctx context.Context, m model.Model, data matrix.Stream, shape matrix.PixelLayout) (image.Image, error) {
	c := m.Contract()
	if c.Kept != nil {
		return nil, matrix.OptionErrorf("ReconstructionSheet", "the model keeps only some of the columns, so it cannot restore a picture")
	}
	if err := CheckShape(shape, c.Cols); err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if err := run.Take(ctx, sheetTask, reconstructionMemory(shape, len(c.Scores))); err != nil {
		return nil, err
	}
	originals, captions, err := sampleRows(ctx, c, data)
	if err != nil {
		return nil, err
	}
	restored, err := m.Transform(ctx, originals, matrix.TransformOptions{})
	if err == nil {
		restored, err = m.Inverse(ctx, restored, matrix.TransformOptions{})
	}
	if err != nil {
		return nil, err
	}
	low, high := 0.0, shape.Peak()
	if shape.Bits == 0 {
		low, high = slices.Min(originals.Data), slices.Max(originals.Data)
	}
	var tiles []sheet.Tile
	for _, values := range []*matrix.Dense[float64]{originals, restored} {
		for i, caption := range captions {
			if values == restored {
				caption = fmt.Sprint("k = ", len(c.Scores))
			}
			tiles = append(tiles, sheet.Tile{Image: sheet.Shrink(sheet.Values(values.Row(i), shape, low, high)), Caption: caption})
		}
	}
	return sheet.Draw(tiles, len(captions))
}

// sampleRows returns a few complete rows, each with its label or its number. They
// are evenly spaced if the number of rows is known.
func sampleRows(ctx context.Context, c matrix.Contract, stream matrix.Stream) (_ *matrix.Dense[float64], captions []string, err error) {
	data, err := dataset.Open(ctx, stream)
	if err != nil {
		return nil, nil, err
	}
	schema := data.Schema()
	binding, err := fitted.Bind(c, schema)
	if err != nil {
		return nil, nil, err
	}
	sample, spacing := matrix.NewDense[float64](sheetRows, c.Cols, nil), max(1, float64(schema.Rows)/sheetRows)
	err = data.Each(ctx, dataset.Segments{Threads: 1, Labels: true}, func(_ int, b matrix.Block, first int) error {
		x, err := binding.Values(b.Values)
		for i := 0; err == nil && i < b.Len() && len(captions) < sheetRows; i++ {
			if float64(first+i) < math.Floor(spacing*float64(len(captions))) {
				continue
			}
			if column, _ := dataset.NonFinite(x, i); column >= 0 {
				continue
			}
			x.CopyRow(sample.Row(len(captions)), i)
			if len(b.Labels) > 0 {
				captions = append(captions, summary.Printable(summary.Shorten(b.Labels[schema.ID][i])))
			} else {
				captions = append(captions, fmt.Sprint("row ", first+i+1))
			}
		}
		return err
	}, nil)
	if err == nil && captions == nil {
		err = &matrix.OptionError{Option: "ReconstructionSheet", Problem: "it draws complete rows, and there are none"}
	}
	return sample.Slice(0, len(captions), 0, c.Cols), captions, err
}

// RankSheet draws a picture, whose file has size bytes, beside its compression
// and some of lower rank, which it makes with the same options.
func RankSheet(ctx context.Context, original image.Image, size int64, result *picture.Compressed, opts picture.Options) (_ image.Image, err error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	config := image.Config{ColorModel: original.ColorModel(), Width: original.Bounds().Dx(), Height: original.Bounds().Dy()}
	run.Foresee(ctx, picture.Options{K: result.K()}.Need(config))
	if err := run.Take(ctx, sheetTask, RankSheetNeed(config)); err != nil {
		return nil, err
	}
	tiles := []sheet.Tile{{Image: sheet.Shrink(original), Caption: "original, " + matrix.Bytes(size).String()}}
	opts.PSNR, opts.Bytes = 0, 0
	k := result.K()
	for _, opts.K = range slices.Compact([]int{min(k, 1), (k + 9) / 10, (k + 3) / 4, (k + 1) / 2, k}) {
		if tiles, err = addRank(ctx, tiles, original, result, opts); err != nil {
			return nil, err
		}
	}
	return sheet.Draw(tiles, rankTiles/2)
}

// addRank appends the tile of a compression to opts.K, unless that is larger than the result.
func addRank(ctx context.Context, tiles []sheet.Tile, original image.Image, result *picture.Compressed, opts picture.Options) (_ []sheet.Tile, err error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	c := result
	if opts.K < result.K() {
		if c, err = picture.Compress(ctx, original, opts); err != nil {
			return nil, err
		}
	}
	// An aim rounds more coarsely than a rank does, and so may be the smaller.
	if c.Bytes() > result.Bytes() {
		return tiles, nil
	}
	restored, err := c.Restore(ctx, picture.RestoreOptions{Threads: opts.Threads, Memory: opts.Memory})
	if err != nil {
		return nil, err
	}
	caption := fmt.Sprintf("k = %d, %s, %s", c.K(), summary.Decibels(c.PSNR()), matrix.Bytes(c.Bytes()))
	return append(tiles, sheet.Tile{Image: sheet.Shrink(restored), Caption: caption}), nil
}
