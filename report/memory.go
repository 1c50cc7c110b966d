package report

import (
	"image"

	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/sheet"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

const task, sheetTask = "the report", "the sheet of pictures"

// pageMemory is the sample of the rows, and the text of the page or the pixels of
// a figure. None of them grows with the data.
const pageMemory = 20e6

// entryMemory is what the sample's rows hold of the columns that may colour them.
func entryMemory(schema matrix.Schema) float64 {
	const each = 600e3
	count := min(len(schema.LabelNames), 2*spareLabels)
	if schema.Cols <= spareVariables {
		count += schema.Cols
	}
	return each * float64(count)
}

// explained returns how many of a PCA's k components have their variables shown: all
// for which the tables stay small, and at least those of the maps.
func explained(k, cols int) int {
	const mostCells = 450_000
	return min(k, max(page.MaxAxes, mostCells/max(cols, 1)))
}

// tableMemory returns the bytes of so many tables of the variables on k components,
// with some copies of the list of their names.
func tableMemory(cols, k, tables int) float64 { return float64(cols) * float64(8*k*tables+64) }

// Need returns the bytes that a report on rows of a schema takes, beside a model
// of k components.
func (o Options) Need(schema matrix.Schema, k int) float64 {
	const pcaTables = 7 // the most; [pca.Model.Variables] draws all but one
	return pageMemory + entryMemory(schema) + tableMemory(schema.Cols, max(page.MaxAxes, explained(k, schema.Cols)), pcaTables) + convention.WorkMemory(k, schema.Cols) + turnMemory(schema)
}

// turnRows is how many rows a thread places at a time: few, if they are wide.
func turnRows(schema matrix.Schema) int {
	const most, values = 2048, 1 << 16
	if schema.Sparse {
		return most
	}
	return min(most, max(4, values/max(schema.Cols, 1)))
}

// turnMemory is those rows as they are read, bound, centred and compared with the
// model, and as they are placed.
func turnMemory(schema matrix.Schema) float64 {
	const placed = 1000
	rows := float64(turnRows(schema))
	if schema.Sparse {
		return rows*placed + 4*8*float64(schema.Cols)
	}
	return rows * (placed + 4*8*float64(schema.Cols))
}

// rankTiles is the most pictures on a sheet of ranks.
const rankTiles = 6

// RankSheetNeed returns the bytes that [RankSheet] takes beside a compression of the picture.
func RankSheetNeed(config image.Config) float64 {
	return sheet.Memory(image.Pt(config.Width, config.Height), rankTiles)
}

// SheetNeed returns the most bytes that a sheet of components or of
// reconstructions takes for pictures of a shape, beside a model of k components.
func SheetNeed(shape matrix.PixelLayout, k int) float64 {
	return max(sheetMemory(shape, min(k, SheetComponents)), reconstructionMemory(shape, k))
}

// sheetMemory adds to a sheet the colours of one picture at its full size.
func sheetMemory(shape matrix.PixelLayout, tiles int) float64 {
	return sheet.Memory(image.Pt(shape.Width, shape.Height), tiles) + 40*float64(shape.Width)*float64(shape.Height)
}

// reconstructionMemory adds the weights, and the rows as they are, centred and restored.
func reconstructionMemory(shape matrix.PixelLayout, k int) float64 {
	cols := shape.Width * shape.Height * shape.Channels
	return sheetMemory(shape, 2*sheetRows) + convention.WorkMemory(k, cols) + 3*8*sheetRows*float64(cols)
}
