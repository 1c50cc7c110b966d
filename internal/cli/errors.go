package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const interrupted = "interrupted; no output was written"

// usageError is a command line that is wrong whatever the files hold.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// fileError is an error that is about one file, and does not yet say so.
type fileError struct {
	name string
	error
}

func (e fileError) Unwrap() error { return e.error }

// about blames err, unless it is nil, on a file.
func about(name string, err error) error {
	if err == nil {
		return nil
	}
	return fileError{name, err}
}

// flagClash matches cobra's long-winded report of flags that exclude each other.
var flagClash = run.Pattern(`none of the others can be; \[(.*)\] were all set$`)

// flagLack matches its report of a flag that was given without its partner.
var flagLack = run.Pattern(`^if any flags in the group \[(.*)\] are set they must all be set`)

// The tasks whose memory grows with k, and those that a small k can do without.
var (
	growsWithK = run.Pattern(`^(the (Krylov|krylov|components|left singular|CUR|pseudoinverse|held-out|rows' coordinates|tables of the variables)|` +
		`power iteration|estimating what|applying the|measuring the recall|writing the vectors|predicting|training|compressing the image)`)
	findsAll = run.Pattern(`^(the (dense|qr|covariance) (solver|eigen)|decomposing a matrix)`)
)

// explain words an error for the command line: the library's options become
// flags, and what is wrong with the data names the files.
func (a *app) explain(command *cobra.Command, err error) string {
	subject := summary.Files(a.inputs...)
	file, blamed := errors.AsType[fileError](err)
	if blamed {
		subject = summary.Files(file.name)
	}
	text := err.Error()
	if clash := flagClash().FindStringSubmatch(text); clash != nil && !a.started {
		return strings.Replace("--"+strings.ReplaceAll(clash[1], " ", " and --"), "--components", "-k", 1) + " do not go together; give one of them"
	}
	if lack := flagLack().FindStringSubmatch(text); lack != nil && !a.started {
		return "--" + strings.ReplaceAll(lack[1], " ", " and --") + " go together; give both"
	}
	if unknown, like, ok := strings.Cut(text, "\n\nDid you mean this?"); ok && !a.started { // cobra's list, a line for each
		return unknown + "; did you mean " + strings.Join(strings.Fields(like), " or ") + "?"
	}
	if option, ok := errors.AsType[*matrix.OptionError](err); ok && text == option.Error() {
		blamed = true
	}
	if shape, ok := errors.AsType[*matrix.ShapeError](err); ok && text == shape.Problem {
		blamed = true
	}
	if _, ok := errors.AsType[*matrix.AccuracyError](err); ok {
		blamed = true
	}
	if refusal, ok := errors.AsType[*matrix.MemoryError](err); ok {
		// Only the figure is sure to help: the rows themselves may be what does not fit.
		text += "; raise --memory to that if the machine has it"
		if k := command.Flags().Lookup("components"); command.Flags().Changed("hidden") {
			text += " (smaller --hidden layers may need less)"
		} else if k != nil && k.Value.String() != "1" && (growsWithK().MatchString(refusal.Task) || !k.Changed && findsAll().MatchString(refusal.Task)) {
			text += " (a smaller -k may need less)"
		}
	}
	if cell, ok := errors.AsType[*matrix.CellError](err); ok && math.IsNaN(cell.Value) {
		text += "; fill it in or remove the row"
		if cell.Column >= 0 && command.Flags().Lookup("missing") != nil {
			text += ", or see --missing"
		}
	}
	if _, ok := errors.AsType[*format.ModelError](err); ok {
		text += "; eckart info describes it"
	}
	switch text = withFlags(text); {
	case errors.Is(err, context.Canceled):
		return a.interruption()
	case blamed && subject != "":
		return subject + ": " + text
	}
	return text
}

// optionOrQuote matches the library's name for an option, and what must be left
// as it is: quoted text, and the name of a file such as Options.Old.csv.
var optionOrQuote = run.Pattern(`"(?:[^"\\]|\\.)*"|[\w/.-]*Options\.[A-Z]\w*(?:[./]\w)?`)

// withFlags turns each option in a message of the library into its flag.
func withFlags(text string) string {
	return optionOrQuote().ReplaceAllStringFunc(text, func(match string) string {
		if option, ok := strings.CutPrefix(match, "Options."); ok && !strings.ContainsAny(option, "./") {
			return flagOf(option)
		}
		return match
	})
}

// flagOf returns the flag that sets a field of a library's options.
func flagOf(option string) string {
	switch option {
	case "K":
		return "-k"
	case "Population":
		return "--ddof"
	case "Neighbors":
		return "--recall"
	}
	var flag strings.Builder
	flag.WriteString("-")
	previous := 'a'
	for _, r := range option {
		if unicode.IsUpper(r) && !unicode.IsUpper(previous) {
			flag.WriteByte('-')
		}
		flag.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return flag.String()
}
