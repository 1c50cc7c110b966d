package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/raster"
	"github.com/eckart-go/eckart/internal/formats/imagefile"
	"github.com/eckart-go/eckart/internal/formats/images"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/report/sheet"
	"github.com/eckart-go/eckart/matrix"
)

// A sheet shows at most so many components, and so many rows.
const sheetComponents, sheetRows = 64, 8

// sheetFlags are the flags that draw a fit's components and rows as pictures.
type sheetFlags struct {
	components, reconstructions string
	shape                       raster.Layout // its Bits is 0 unless a folder of images gave it
}

func (s *sheetFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(pictureValue(&s.components), "component-sheet", "draw the components as pictures, in a .png or .jpg")
	flags.Var(pictureValue(&s.reconstructions), "reconstruction-sheet", "draw some rows as pictures, each above its reconstruction")
	flags.Var(&checkedValue{kind: "HxW", set: s.setShape}, "shape", "a row's height and width as a picture, such as 28x28, or 32x32x3 in colour")
}

// pictureValue accepts the name of a picture to write.
func pictureValue(target *string) pflag.Value {
	return &checkedValue{kind: "FILE", set: func(text string) error {
		*target = text
		return imagefile.CanWrite(text)
	}}
}

func (s *sheetFlags) setShape(text string) error {
	var sizes []int
	for part := range strings.SplitSeq(strings.ToLower(text), "x") {
		size, err := strconv.Atoi(part)
		if err != nil {
			size = 0
		}
		sizes = append(sizes, size)
	}
	if len(sizes) == 2 {
		sizes = append(sizes, 1)
	}
	if len(sizes) != 3 || sizes[2] != 1 && sizes[2] != 3 || raster.CheckSize(sizes[1], sizes[0]) != nil {
		return errors.New("give the height and the width, such as 28x28, and x3 after them for colour")
	}
	s.shape = raster.Layout{Height: sizes[0], Width: sizes[1], Channels: sizes[2]}
	return nil
}

func (s *sheetFlags) wanted() bool { return s.components != "" || s.reconstructions != "" }

func (s *sheetFlags) targets() []target {
	return []target{fileTarget("--component-sheet", s.components), fileTarget("--reconstruction-sheet", s.reconstructions)}
}

// settleShape finds, before a fit, how a row of the input is drawn.
func (a *app) settleShape(ctx context.Context, s *sheetFlags, input string, cols int) error {
	if !s.wanted() {
		if s.shape.Width > 0 {
			return usagef("--shape says how to draw a row; add --component-sheet or --reconstruction-sheet")
		}
		return nil
	}
	if info, err := os.Stat(input); s.shape.Width == 0 && err == nil && info.IsDir() {
		if folder, err := images.Open(ctx, input, strings.Compare, source.Options{Threads: a.threads, Memory: a.memory}); err == nil {
			s.shape = folder.Layout()
		}
	}
	switch size := s.shape.Width * s.shape.Height * s.shape.Channels; {
	case size == 0:
		return usagef("a sheet draws each row as a picture; give its height and width with --shape, such as 28x28")
	case size != cols:
		return &matrix.OptionError{Option: "Shape", Problem: fmt.Sprintf("a picture of %dx%dx%d has %d values, but a row has %d; --id or --exclude leaves out a column that is no pixel",
			s.shape.Height, s.shape.Width, s.shape.Channels, size, cols)}
	}
	return nil
}

// drawSheets writes the sheets that were asked for. The components are rows, and
// the reader is nil if the fit was to summaries.
func (a *app) drawSheets(ctx context.Context, s *sheetFlags, reader *format.Reader, components *matrix.Dense[float64], prefix string, c codec) error {
	if err := a.settleShape(ctx, s, "", c.cols); err != nil {
		return err
	}
	if s.components != "" {
		if components.Rows > sheetComponents {
			a.note(fmt.Sprintf("%s shows the first %d of the %d components", s.components, sheetComponents, components.Rows))
		}
		var tiles []sheet.Tile
		for i, name := range numbered(prefix, min(components.Rows, sheetComponents)) {
			tiles = append(tiles, sheet.Tile{Image: sheet.Shrink(sheet.Signed(components.Row(i), s.shape)), Caption: name})
		}
		if err := a.writeSheet(s.components, tiles, sheetRows); err != nil {
			return err
		}
	}
	switch {
	case s.reconstructions == "":
		return nil
	case reader == nil:
		return usagef("--reconstruction-sheet needs the rows, and a summary does not hold them")
	}
	return a.drawReconstructions(ctx, s, reader, c)
}

func (a *app) drawReconstructions(ctx context.Context, s *sheetFlags, reader *format.Reader, c codec) error {
	originals, captions, err := a.sampleRows(ctx, reader)
	if err != nil {
		return err
	}
	scores, err := c.encode(ctx, originals)
	if err != nil {
		return err
	}
	restored, err := c.decode(ctx, scores)
	if err != nil {
		return err
	}
	if c.lossy != "" {
		a.note(c.lossy)
	}
	low, high := 0.0, s.shape.Peak()
	if s.shape.Bits == 0 {
		low, high = slices.Min(originals.Data), slices.Max(originals.Data)
	}
	var tiles []sheet.Tile
	for _, values := range []*matrix.Dense[float64]{originals, restored} {
		for i, caption := range captions {
			if values == restored {
				caption = fmt.Sprint("k = ", len(c.scores))
			}
			tiles = append(tiles, sheet.Tile{Image: sheet.Shrink(sheet.Values(values.Row(i), s.shape, low, high)), Caption: caption})
		}
	}
	return a.writeSheet(s.reconstructions, tiles, len(captions))
}

// sampleRows returns a few complete rows from all over a data set that has been
// read before, each with its first label or its number.
func (a *app) sampleRows(ctx context.Context, reader *format.Reader) (*matrix.Dense[float64], []string, error) {
	if err := a.rewind(reader, "choosing rows to draw"); err != nil {
		return nil, nil, err
	}
	schema := reader.Schema()
	sample := matrix.NewDense[float64](sheetRows, schema.Cols, nil)
	var captions []string
	spacing := max(1, float64(schema.Rows)/sheetRows)
	err := dataset.Segments{Stream: reader, Labels: true}.Each(ctx, 1, segmentRows(schema), func(_ int, b matrix.Block, first int) error {
		for i := 0; i < b.Len() && len(captions) < sheetRows; i++ {
			if float64(first+i) < math.Floor(spacing*float64(len(captions))) {
				continue
			}
			if column, _ := dataset.NonFinite(b.Values, i); column >= 0 {
				continue
			}
			b.Values.CopyRow(sample.Row(len(captions)), i)
			if len(b.Labels) > 0 {
				captions = append(captions, printable(shorten(b.Labels[0][i])))
			} else {
				captions = append(captions, fmt.Sprint("row ", first+i+1))
			}
		}
		return nil
	}, nil)
	if err == nil && captions == nil {
		err = &matrix.ShapeError{Problem: "--reconstruction-sheet draws complete rows, and there are none"}
	}
	return sample.Slice(0, len(captions), 0, schema.Cols), captions, err
}

func (a *app) writeSheet(name string, tiles []sheet.Tile, columns int) error {
	page, err := sheet.Draw(tiles, columns)
	if err != nil {
		return err
	}
	return a.writeFile(name, func(w io.Writer) error { return imagefile.Write(w, name, page) })
}
