package matrix

import (
	"cmp"
	"fmt"
	"math"
)

// ShapeError reports data whose size or structure rules out the work.
type ShapeError struct {
	Problem string
}

func (e *ShapeError) Error() string { return e.Problem }

// OptionError reports an option that is out of range or does not suit the data.
type OptionError struct {
	Option  string // the field of the options, such as "K"
	Problem string // the bad value and the legal ones
}

func (e *OptionError) Error() string { return "Options." + e.Option + ": " + e.Problem }

// CellError reports a value that cannot be used: a missing or infinite one, or
// one that is out of range for what was asked.
type CellError struct {
	Row, Column int    // from 0; Column is -1 for the row's weight
	Place       string // the cell in its source's own terms, if known
	Label       string // the name of the cell's column, if that is a label; Column then means nothing
	Value       float64
	Problem     string // what is wrong, if Value is finite
}

func (e *CellError) Error() string {
	place, what := cmp.Or(e.Place, place(e.Row, e.Column)), "value"
	if e.Column < 0 {
		what = "weight"
	}
	switch {
	case math.IsNaN(e.Value):
		return fmt.Sprintf("%s: the %s is missing", place, what)
	case math.IsInf(e.Value, 0):
		return fmt.Sprintf("%s: the %s is infinite; correct it or remove the row", place, what)
	}
	return fmt.Sprintf("%s: the %s %g %s", place, what, e.Value, e.Problem)
}

func place(row, column int) string {
	if column < 0 {
		return fmt.Sprintf("row %d", row+1)
	}
	return fmt.Sprintf("row %d, column %d", row+1, column+1)
}

// Bytes is a size that prints in decimal units, to three digits.
type Bytes int64

func (n Bytes) String() string {
	if n < 1000 {
		return fmt.Sprintf("%d bytes", int64(n))
	}
	size, unit := float64(n)/1000, 0
	for ; size >= 999.5; unit++ {
		size /= 1000
	}
	return fmt.Sprintf("%.3g %cB", size, "kMGTPE"[unit])
}

// step returns the value of the last digit that is printed.
func (n Bytes) step() Bytes {
	step := Bytes(1)
	for n/step >= 1000 {
		step *= 10
	}
	return step
}

func (n Bytes) roundDown() Bytes { return n - n%n.step() }
func (n Bytes) roundUp() Bytes   { return (n + n.step() - 1).roundDown() }

// MemoryError reports work that was refused because it would not fit.
type MemoryError struct {
	Task        string // what needs the memory
	Need, Limit int64  // in bytes; Need is a limit under which the call would succeed, or less for rows that come only once
}

// Error rounds the need up, so that the printed figure is enough.
func (e *MemoryError) Error() string {
	return fmt.Sprintf("%s needs %s of memory, but the limit is %s", e.Task, Bytes(e.Need).roundUp(), Bytes(e.Limit).roundDown())
}

// AccuracyError reports that no permitted engine reached the tolerance.
type AccuracyError struct {
	Solver             Solver
	Tolerance, Reached float64 // relative errors
	Advice             string  // what to change
}

func (e *AccuracyError) Error() string {
	reached, tolerance := fmt.Sprintf("%.1e", e.Reached), fmt.Sprintf("%.1e", e.Tolerance)
	if !(e.Reached > e.Tolerance) || reached == tolerance { // its estimate does not show why it stopped
		return fmt.Sprintf("the %s solver could not make sure of the tolerance %s; %s", e.Solver, tolerance, e.Advice)
	}
	return fmt.Sprintf("the %s solver reached a relative error of %s, not the tolerance %s; %s", e.Solver, reached, tolerance, e.Advice)
}

// ModelError reports a saved model or summary that cannot be opened: it is
// damaged, of another kind, or written by a newer release.
type ModelError struct {
	Problem string
}

func (e *ModelError) Error() string { return e.Problem }

// ShapeErrorf returns a [*ShapeError] whose problem is formatted as by [fmt.Sprintf].
func ShapeErrorf(format string, args ...any) error { return &ShapeError{fmt.Sprintf(format, args...)} }

// OptionErrorf is ShapeErrorf for an [*OptionError].
func OptionErrorf(option, format string, args ...any) error {
	return &OptionError{option, fmt.Sprintf(format, args...)}
}

// AmbiguityError reports data that can be read in several ways, which give
// different answers. Each reading names the options that choose it.
type AmbiguityError struct {
	Saw      string // what was seen, and where
	Readings []Reading
}

// Reading is one way to take ambiguous data.
type Reading struct {
	If  string // such as "-200 means no value"
	Use string // such as "Options.NA -200"
}

func (e *AmbiguityError) Error() string {
	text := e.Saw
	for _, r := range e.Readings {
		text += "; if " + r.If + ", use " + r.Use
	}
	return text
}
