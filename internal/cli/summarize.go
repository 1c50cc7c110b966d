package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

const summaryKind = "summary"

func init() {
	register(summarizeCommand)
	modelKinds[summaryKind] = modelKind{info: summaryInfo}
}

func summarizeCommand(a *app) *cobra.Command {
	var input format.Options
	var opts pca.Options
	var output string
	command := &cobra.Command{
		Use:   "summarize FILE... -o SUMMARY",
		Short: "Reduce rows to a mergeable summary, which pca takes as input",
		Long: "Reduce rows to a summary whose size depends only on the columns. 'eckart pca' takes summaries\n" +
			"and data files together, and gives what one fit over all the rows would, for any k or scaling.",
		Example: "  eckart summarize examples/wine.csv -o wine-summary.npz\n  eckart pca wine-summary.npz --scale -k 3",
		Args:    arguments(true, "FILE"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			a.reads(args...)
			if err := a.plan(fileTarget("-o", output)); err != nil {
				return err
			}
			summaries, files := splitSummaries(args)
			summary, warnings, err := a.summarize(ctx, summaries, files, input, a.pcaOptions(opts))
			if err != nil {
				return err
			}
			if err := a.writeFile(output, summary.Save); err != nil {
				return err
			}
			return a.finish(newSummaryResult(summary, append(warnings, a.warnAll(summary.Warnings())...)))
		}),
	}
	outputFlag(command, &output, "where the summary goes, as .npz")
	_ = command.MarkFlagRequired("output") // the flag exists
	wordFlag(command, &opts.Solver, "solver", "keep the QR factor (default), or the scatter, which is faster and less accurate", "auto", "qr", "covariance")
	wordFlag(command, &opts.Missing, "missing", "what to do with incomplete rows (default drop)", "drop", "error")
	preprocessFlags(command, &opts.Preprocess)
	weightsFlag(command, &input)
	inputFlags(command, &input)
	return command
}

// splitSummaries tells saved summaries from data files.
func splitSummaries(names []string) (summaries, files []string) {
	for _, name := range names {
		if isSummary(name) {
			summaries = append(summaries, name)
		} else {
			files = append(files, name)
		}
	}
	return summaries, files
}

func isSummary(name string) bool {
	// A pipe must not be opened twice.
	if info, err := os.Stat(name); name == "-" || err != nil || !info.Mode().IsRegular() {
		return false
	}
	header, err := modelHeader(name)
	return err == nil && header.Kind == summaryKind
}

// summarize merges saved summaries and the rows of data files, which are
// treated as the summaries were unless the options say otherwise.
func (a *app) summarize(ctx context.Context, summaries, files []string, input format.Options, opts pca.Options) (total *pca.Summary, warnings []string, err error) {
	add := func(name string, part *pca.Summary) (err error) {
		if total == nil {
			total = part
		} else if total, err = pca.Merge(total, part); err != nil {
			return about(name, fmt.Errorf("it cannot be merged with %s: %w", summaries[0], err))
		}
		return nil
	}
	for _, name := range summaries {
		part, err := loadModel(a, name, pca.LoadSummary)
		if err == nil {
			err = add(name, part)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if total != nil {
		like := total.Options()
		if opts.Preprocess = cmp.Or(opts.Preprocess, like.Preprocess); opts.Preprocess != like.Preprocess {
			return nil, nil, about(summaries[0], errors.New("it was made with other preprocessing; summarize its rows again with the steps that you want"))
		}
		opts.Solver = cmp.Or(opts.Solver, like.Solver)
	}
	if files == nil {
		if !reflect.ValueOf(input).IsZero() {
			return nil, nil, usagef("the flags that choose or read columns do not apply to the summary %s; give them to 'eckart summarize' with the data", summaries[0])
		}
		return total, nil, nil
	}
	input.OnePass = true
	reader, err := a.open(ctx, input, files...)
	if err != nil {
		return nil, nil, err
	}
	part, err := pca.Summarize(ctx, reader, opts)
	if warnings = a.remarks(reader); err == nil {
		err = add(files[0], part)
	}
	return total, warnings, err
}

type summaryResult struct {
	Rows     int           `json:"rows"`
	Columns  int           `json:"columns"`
	Solver   matrix.Solver `json:"solver"`
	Steps    []string      `json:"steps"`
	Warnings []string      `json:"warnings"`
}

func newSummaryResult(summary *pca.Summary, warnings []string) summaryResult {
	n, cols := summary.Dims()
	return summaryResult{n, cols, summary.Options().Solver, stepNames(summary.Options().Preprocess), append([]string{}, warnings...)}
}

func (r summaryResult) print(p *page) {
	p.linef("Summary of %s and %s, for the %s solver", counted(r.Rows, "row"), counted(r.Columns, "variable"), r.Solver)
	if len(r.Steps) > 0 {
		p.linef("Preprocessing: %v", r.Steps)
	}
}

type summaryInfoResult struct {
	container.Header
	summaryResult
	Names []string `json:"names"`
}

func summaryInfo(r io.Reader, header container.Header) (result, error) {
	summary, err := pca.LoadSummary(r)
	if err != nil {
		return nil, err
	}
	return summaryInfoResult{header, newSummaryResult(summary, warningTexts(summary.Warnings())), summary.Names()}, nil
}

func (r summaryInfoResult) print(p *page) {
	printHeader(p, r.Header)
	r.summaryResult.print(p)
}
