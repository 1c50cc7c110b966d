package table

import (
	"context"

	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/run"
)

// The bytes that planning holds at once. They follow from the sizes of the types.
const (
	lineBytes     = 112 // a record, its profile, and its place in the lists of rows
	keptBytes     = 80  // a column of the plan, with its name in two lists
	columnBytes   = keptBytes + 128
	matchingBytes = 128 // more for a column, if options or a model name some
	wordsBytes    = 400 // more for a column that has words
)

// planning returns the memory, beside the head, with which a table is planned.
// Cells are copied to be compared, and a byte notes the kind of each.
func (s *sample) planning(size, lines, longest, width int) float64 {
	perColumn := columnBytes
	if s.opts.Selects() || s.opts.Expect.Names != nil {
		perColumn += matchingBytes
	}
	cells := min(float64(size), float64(lines)*float64(width))
	return cells + lineBytes*float64(lines) + 2*float64(longest) + float64(perColumn*width)
}

// bound is the Need of the head. Any mark may be the separator.
func (s *sample) bound(e chunk.Extent) float64 {
	width := min(e.MostMarks+1, MaxColumns)
	parsing := chunk.Load{Longest: e.Longest, PerByte: perByte(e.Longest, width, 1)}
	return s.planning(e.Size, e.Lines, e.Longest, width) + parsing.Bytes()
}

// perByte returns the size of a batch for each byte of its text, if rows are so
// long. Its slices grow by a quarter, and the text of labels is held twice.
func perByte(length, variables, labels int) float64 {
	return 1.25*float64(8+8*variables+24*labels)/float64(max(1, length, variables+labels)) + 2.25*float64(min(1, labels))
}

// load draws the memory of a plan, and describes the parsing of rows like those of the sample.
func (s *sample) load(ctx context.Context, p *plan, rows []record) (chunk.Load, error) {
	load, size, names := chunk.Load{Threads: s.opts.Threads}, 0, 0
	for _, r := range rows {
		load.Longest, size = max(load.Longest, len(r.text)), size+len(r.text)
	}
	for _, name := range p.names {
		names += len(name)
	}
	load.PerByte = perByte(size/len(rows), p.schema.Cols, len(p.schema.LabelNames))
	if s.opts.SkipFooter == 0 { // or many rows may come at once
		load.Long = perByte(max(chunk.Size, size/len(rows)), p.schema.Cols, len(p.schema.LabelNames))
	}
	if p.lists != nil || s.live != nil { // a bad row of a few bytes has a whole row of values too
		load.Result = p.listBytes
	}
	kept := float64(keptBytes*len(p.columns) + names)
	// A head that has been read from a file is let go of first.
	if s.in.At == nil || kept+load.Bytes() > float64(run.Free(ctx)) {
		if err := s.head.Check(ctx, kept+load.Bytes()); err != nil {
			return load, err
		}
	}
	return load, run.Take(ctx, "reading "+s.in.Name, kept)
}
