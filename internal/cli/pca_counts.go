package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/pca"
)

// countFlags adds the steps that only pca has. A recipe is filled in once all the
// flags are known, by the function that it returns.
func countFlags(command *cobra.Command, o *pca.Options) (settle func() error) {
	flags, p := command.Flags(), &o.Preprocess
	var recipe string
	wordFlag(command, &recipe, "recipe", "the standard steps for single-cell counts; a flag beside it overrides its part", "cells")
	flags.Var(intValue(&p.MinGenes, 0), "min-genes", "keep the cells that have N genes or more")
	flags.Var(intValue(&p.MaxGenes, 0), "max-genes", "keep the cells that have under N genes")
	flags.Var(&checkedValue{kind: "F", set: func(text string) (err error) {
		p.MaxMito, err = parsePercent(text)
		return err
	}}, "max-mito", "keep the cells with under this share of mitochondrial counts: 0.05, 5% or 5")
	flags.Var(intValue(&p.MinCells, 0), "min-cells", "keep the genes that are in N cells or more")
	flags.BoolVar(&p.VST, "vst", false, "normalize bulk counts by their median ratio, and stabilize their variance")
	flags.BoolVar(&p.CLR, "clr", false, "replace each row by its centred log-ratios")
	size := func(v float64) bool { return v >= 0 && !math.IsInf(v, 0) }
	flags.Var(floatValue(&p.Pseudocount, size, "give a positive number"), "pseudocount", "what --clr adds to each value (default 1 for counts with zeros)")
	flags.Var(intValue(&p.TopVariable, 0), "top-variable", "keep the N columns that vary most")
	wordFlag(command, &p.VariableBy, "variable-by", "how they are ranked (default variance)", "variance", "dispersion")
	flags.Var(floatValue(&p.Clip, size, "give a positive number, or 0 for no clipping"), "clip", "clip each column at F standard deviations from its mean")
	return func() error {
		if recipe != "" {
			*o = o.With(pca.CellRecipe(), func(field string) bool { return flags.Changed(flagOf(field)[2:]) })
		}
		if flags.Changed("variable-by") && p.TopVariable == 0 {
			return usagef("--variable-by ranks the columns for --top-variable; add that")
		}
		return nil
	}
}

// parsePercent returns a share. A number from 1 up can only be a percentage.
func parsePercent(text string) (float64, error) {
	text, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(text, 64)
	if percent || share >= 1 {
		share /= 100
	}
	if err != nil || !(share >= 0 && share <= 1) {
		return 0, errors.New("give a share such as 0.05, or a percentage such as 5%")
	}
	return share, nil
}
