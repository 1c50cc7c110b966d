package cli

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/report"
)

// sheetFlags are the flags that draw a fit's components and rows as pictures.
type sheetFlags struct {
	components, reconstructions string
	shape                       matrix.PixelLayout // its Bits is 0 unless a folder of images gave it
}

func (s *sheetFlags) add(command *cobra.Command) {
	flags := command.Flags()
	fileFlag(command, writesPicture, &s.components, "component-sheet", "draw the components as pictures, in a .png or .jpg")
	fileFlag(command, writesPicture, &s.reconstructions, "reconstruction-sheet", "draw some rows as pictures, each above its reconstruction")
	flags.Var(&checkedValue{kind: "HxW", set: s.setShape}, "shape", "a row's height and width as a picture, such as 28x28, or 32x32x3 in colour")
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
	if len(sizes) != 3 || sizes[2] != 1 && sizes[2] != 3 || min(sizes[0], sizes[1]) < 1 || max(sizes[0], sizes[1]) > math.MaxInt16 {
		return errors.New("give the height and the width, such as 28x28, and x3 after them for colour")
	}
	s.shape = matrix.PixelLayout{Height: sizes[0], Width: sizes[1], Channels: sizes[2]}
	return nil
}

func (s *sheetFlags) wanted() bool { return s.components != "" || s.reconstructions != "" }

// settle finds, before a fit, how a row of the input is drawn.
func (s *sheetFlags) settle(cols int, pixels matrix.PixelLayout) error {
	switch {
	case !s.wanted() && s.shape.Width > 0:
		return usagef("--shape says how to draw a row; add --component-sheet or --reconstruction-sheet")
	case !s.wanted():
		return nil
	}
	if s.shape = cmp.Or(s.shape, pixels); s.shape.Width == 0 {
		return usagef("a sheet draws each row as a picture; give its height and width with --shape, such as 28x28")
	}
	return report.CheckShape(s.shape, cols)
}

// drawSheets writes the sheets that were asked for. The components are rows.
func (a *app) drawSheets(ctx context.Context, s *sheetFlags, m model.Model, data matrix.Stream, components *matrix.Dense[float64], prefix string) error {
	if s.components != "" && components.Rows > report.SheetComponents {
		a.note("%s shows the first %d of the %d components", s.components, report.SheetComponents, components.Rows)
	}
	if err := a.writePicture(s.components, func() (image.Image, error) { return report.ComponentSheet(components, prefix, s.shape) }); err != nil {
		return err
	}
	return a.writePicture(s.reconstructions, func() (image.Image, error) {
		if loses := m.Contract().Loses; loses != "" {
			a.note("%s", loses)
		}
		a.pass("choosing rows to draw")
		return report.ReconstructionSheet(ctx, m, data, s.shape)
	})
}
