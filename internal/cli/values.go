package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eckart-go/eckart/internal/run"
)

// checkedValue is a flag that is checked as it is parsed, so that a bad value
// is misuse and stops the command before any work.
type checkedValue struct {
	kind, text string
	set        func(text string) error
}

func (v *checkedValue) Type() string   { return v.kind }
func (v *checkedValue) String() string { return v.text }

func (v *checkedValue) Set(text string) error {
	v.text = text
	return v.set(text)
}

// intValue accepts a whole number from least up.
func intValue(target *int, least int) pflag.Value {
	return &checkedValue{kind: "N", set: func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < least || *target > math.MaxInt32 {
			return fmt.Errorf("give a whole number, %d or more", least)
		}
		return nil
	}}
}

// countValue accepts a whole number from 1 up.
func countValue(target *int) pflag.Value { return intValue(target, 1) }

// floatValue accepts a number for which legal is true; hint describes those.
func floatValue(target *float64, legal func(float64) bool, hint string) pflag.Value {
	return &checkedValue{kind: "F", set: func(text string) (err error) {
		if *target, err = strconv.ParseFloat(text, 64); err != nil || !legal(*target) {
			return errors.New(hint)
		}
		return nil
	}}
}

// positiveValue accepts a finite number above 0.
func positiveValue(target *float64, hint string) pflag.Value {
	return floatValue(target, func(v float64) bool { return v > 0 && v <= math.MaxFloat64 }, hint)
}

// shareValue accepts a number in (0, 1].
func shareValue(target *float64) pflag.Value {
	return floatValue(target, func(v float64) bool { return v > 0 && v <= 1 }, "give a share above 0 and at most 1, such as 0.95")
}

// fractionValue accepts a number in (0, 1).
func fractionValue(target *float64) pflag.Value {
	return floatValue(target, func(v float64) bool { return v > 0 && v < 1 }, "give a number between 0 and 1")
}

func sizeValue(target *int64) pflag.Value {
	return &checkedValue{kind: "SIZE", set: func(text string) (err error) {
		*target, err = run.ParseSize(text)
		return err
	}}
}

// choiceFlag adds a flag that takes one of some words, and completes them.
func choiceFlag(command *cobra.Command, name, usage string, set func(word string), words ...string) {
	command.Flags().Var(&checkedValue{kind: strings.Join(words, "|"), set: func(text string) error {
		if !slices.Contains(words, text) {
			return errors.New("give one of " + strings.Join(words, ", "))
		}
		set(text)
		return nil
	}}, name, usage)
	// This fails only for a flag that is missing or already has completions.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// wordFlag is choiceFlag for a string option, whose zero value "auto" stands for.
func wordFlag[S ~string](command *cobra.Command, target *S, name, usage string, words ...string) {
	choiceFlag(command, name, usage, func(word string) {
		if *target = S(word); word == "auto" {
			*target = ""
		}
	}, words...)
}
