package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/model"
)

// liveFlag makes pipes live, and adds the flag that says otherwise.
func liveFlag(command *cobra.Command, input *format.Options) {
	input.Live = true
	choiceFlag(command, "pipe", "answer a pipe's rows as they come (default), or read it as a file, and stop at a bad row", func(word string) {
		input.Live = word == "live"
	}, "live", "file")
}

// follow lets an interrupt end a live stream as its end would, and tells of bad rows as they come.
func (a *app) follow(reader *format.Reader, rows *model.Rows) error {
	const mostTold = 20 // the output has a line for every one
	a.progress.stop()
	a.live.Store(reader)
	told := 0
	rows.OnBadRow(func(bad model.BadRow) {
		if told++; told <= mostTold {
			fmt.Fprintln(a.stderr, "warning: bad", summary.Printable(withFlags(bad.String())))
		} else if told == mostTold+1 {
			fmt.Fprintln(a.stderr, "warning: further bad rows are only counted here")
		}
	})
	// The other inputs have been read, and the model may be fitted anew while the stream runs.
	checks := a.outputs.checks
	a.outputs.checks = nil
	return inTurn(checks...)
}

// interruption says what an interrupt has left.
func (e *ending) interruption() string {
	if e.live.Load() != nil {
		return "interrupted; only the rows that were already written are kept"
	}
	return interrupted
}
