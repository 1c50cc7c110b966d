package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/matrix"
)

func TestOptionsBecomeFlags(t *testing.T) {
	for text, want := range map[string]string{
		"Options.K: too large (see Options.RankTol)":   "-k: too large (see --rank-tol)",
		"give Options.PSNR, Options.ID or Options.NA.": "give --psnr, --id or --na.",
		"use Options.SkipFooter 1 or Options.TFIDF":    "use --skip-footer 1 or --tfidf",
		// What the user wrote stays as it is.
		`column "a \" Options.Scale" has Options.Scale`:   `column "a \" Options.Scale" has --scale`,
		"Options.Old.csv and d/Options.K and MyOptions.K": "Options.Old.csv and d/Options.K and MyOptions.K",
	} {
		if got := withFlags(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

// No small input leads to these two, so the errors are made here.
func TestFiguresAgreeWithTheRefusal(t *testing.T) {
	for want, err := range map[string]error{
		"could not make sure of the tolerance 1.0e-06":     &matrix.AccuracyError{Tolerance: 1e-6, Reached: 5.4e-10},
		"needs 101 MB of memory, but the limit is 100 MB;": &matrix.MemoryError{Need: 100_000_001, Limit: 100_000_000},
	} {
		if got := new(app).explain(new(cobra.Command), err); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSmallerKIsAdvisedOnlyWhereItMatters(t *testing.T) {
	a := new(app)
	command := pcaCommand(a)
	if err := command.Flags().Set("components", "4"); err != nil {
		t.Fatal(err)
	}
	for task, want := range map[string]bool{"the Krylov basis": true, "listing 6,000 files": false, "the report": false, "the qr solver": false} {
		if got := a.explain(command, &matrix.MemoryError{Task: task}); strings.Contains(got, "smaller -k") != want {
			t.Errorf("got %q", got)
		}
	}
}
