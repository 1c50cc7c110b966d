package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
)

func similarCommand(a *app) *cobra.Command {
	q := &conceptQuery{app: a}
	var column *string
	command := &cobra.Command{
		Use:     "similar MODEL",
		Short:   "List the rows or columns that are alike in concept space",
		Long:    "Rank a model's rows, or its columns, by their cosine with one of them in concept space.\nA query or a text is a new row, and is compared with the rows.",
		Example: "  eckart concepts examples/ratings.csv --model films.npz\n  eckart similar films.npz --like-column Alien",
		Args: func(command *cobra.Command, args []string) error {
			err := arguments(false, "MODEL")(command, args)
			if len(args) > 1 {
				err = fmt.Errorf("%w; %s, with the words in quotes", err, searchAdvice)
			}
			return err
		},
		RunE: a.run(func(_ context.Context, args []string) error {
			if err := q.load(args[0]); err != nil {
				return err
			}
			if column != nil {
				return q.similarColumns(*column)
			}
			return q.similarRows()
		}),
	}
	nameFlag(command, &column, "like-column", "a column, by name or title")
	q.flags(command, "like-row", "a row of the fit, by name or title")
	nameFlag(command, &q.text, "text", "some `WORDS` to search documents for")
	command.MarkFlagsMutuallyExclusive("like-row", "like-column", "query", "text")
	command.MarkFlagsOneRequired("like-row", "like-column", "query", "text")
	return command
}

func (q *conceptQuery) similarRows() error {
	profile, err := q.profile()
	if err != nil {
		return err
	}
	items, err := profile.Similar(q.opts)
	if err != nil {
		return err
	}
	return q.finish(q.ranking(profile, items, "row", "cosine"))
}

func (q *conceptQuery) similarColumns(name string) error {
	j, err := q.model.FindColumn(name)
	if err != nil {
		return err
	}
	items, err := q.model.SimilarColumns(j, q.opts)
	if err != nil {
		return err
	}
	vector, err := q.model.ColumnVector(j)
	if err != nil {
		return err
	}
	return q.finish(summary.Ranking{ConceptVector: vector, Items: items, Noun: "column", Measure: "cosine"})
}
