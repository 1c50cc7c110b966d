package cli

import (
	"fmt"
	"io"
	"os"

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

// finish commits the outputs and prints the result.
func (a *app) finish(r summary.Result) (err error) {
	if err := a.commit(); err != nil {
		return err
	}
	to, text := a.stdout, ""
	switch {
	case a.json:
		text, err = summary.JSON(r, a.remarks)
	case !a.outputs.stdout:
		text = summary.Text(r)
	case !a.quiet:
		to, text = a.stderr, summary.Text(r)
	}
	if err == nil {
		_, err = io.WriteString(to, text)
	}
	return err
}
