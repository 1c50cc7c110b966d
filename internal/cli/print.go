package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/term"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// say prints the remarks that are new on standard error, with their options as
// flags, and keeps them for JSON and the report. Only notes can be silenced.
func (a *app) say(remarks ...matrix.Remark) {
	for _, r := range worded(remarks) {
		if a.said[r] {
			continue
		}
		a.said[r], a.remarks = true, append(a.remarks, r)
		if prefix := map[bool]string{true: "warning:", false: "note:"}[r.Level == matrix.Warning]; !a.quiet || r.Level != matrix.Note {
			a.progress.around(func() { fmt.Fprintln(a.stderr, prefix, summary.Printable(r.Text)) })
		}
	}
}

// note gives advice on the command line, which changes no result.
func (a *app) note(format string, args ...any) { a.say(matrix.Note.Remark("advice", format, args...)) }

// worded returns remarks whose whole text speaks of flags.
func worded(remarks []matrix.Remark) (all []matrix.Remark) {
	for _, r := range remarks {
		all = append(all, matrix.Remark{Code: r.Code, Level: r.Level, Text: withFlags(r.String())})
	}
	return all
}

// finish prints the result and commits the outputs.
func (a *app) finish(r summary.Result) error {
	return inTurn(a.flush, a.stopped, func() error { return a.print(r) }, a.stopped, a.commit)
}

func (a *app) print(r summary.Result) (err error) {
	var text string
	to := a.stdout
	switch {
	case a.json:
		if text, err = summary.JSON(r, a.remarks); err != nil {
			return err
		}
	case a.outputs.stdout == "":
		text = summary.Text(r)
	case a.quiet:
		return nil
	default:
		to, text = a.stderr, summary.Text(r)
	}
	_, err = io.WriteString(to, text)
	if errors.Is(err, syscall.EPIPE) && a.outputs.planned != nil {
		return nil // whoever reads has seen enough of the summary, and still wants the files
	} else if err != nil {
		return fmt.Errorf("cannot print the summary: %w", cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}
