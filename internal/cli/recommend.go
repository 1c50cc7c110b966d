package cli

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
)

// conceptQuery is what recommend and similar share: a model, and a row to ask about.
type conceptQuery struct {
	*app
	row     *string // nil unless a known row is named
	ratings map[string]float64
	whole   []float64 // a query that gives every column, or nil
	text    *string   // a query in words, or nil
	opts    concept.RankOptions

	model *concept.Model
}

// flags adds the flag that names a known row, --query and --top.
func (q *conceptQuery) flags(command *cobra.Command, rowFlag, rowUsage string) {
	q.ratings = map[string]float64{}
	nameFlag(command, &q.row, rowFlag, rowUsage)
	command.Flags().Var(&checkedValue{kind: "NAME=VALUE", set: q.addQuery}, "query",
		"a new row's value for one column, by name or title, repeated for each; or the whole row, as in 4,0,0,0,0")
	command.Flags().Var(countValue(&q.opts.Top), "top", "how many to list (default 10)")
	command.MarkFlagsMutuallyExclusive(rowFlag, "query")
}

const searchAdvice = "to search documents for words, use 'eckart similar MODEL --text WORDS'"

// addQuery takes in one --query.
func (q *conceptQuery) addQuery(text string) error {
	at := strings.LastIndexByte(text, '=') // a name may hold one, but a number cannot
	if q.whole != nil || at < 0 && len(q.ratings) > 0 {
		return usagef("give either one whole row, or NAME=VALUE for each column")
	}
	value, valid := finiteNumber(text[at+1:])
	if at < 0 {
		q.whole, valid = wholeRow(text)
	}
	if !valid {
		return usagef("give a column's name or title and a number, as in Alien=4, or a number for each column, as in 4,0,0,0,0; %s", searchAdvice)
	}
	if at >= 0 {
		if _, twice := q.ratings[text[:at]]; twice {
			return usagef("it gives %q twice", text[:at])
		}
		q.ratings[text[:at]] = value
	}
	return nil
}

func finiteNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value, err == nil && value*0 == 0
}

// wholeRow reads a typed vector, or numbers between commas with empty places, which are NaN.
func wholeRow(text string) (row []float64, valid bool) {
	if row = format.Vector(text); row != nil || !strings.Contains(text, ",") {
		return row, row != nil
	}
	for cell := range strings.SplitSeq(strings.Trim(text, "[]() "), ",") {
		value, valid := finiteNumber(cell)
		if strings.TrimSpace(cell) == "" {
			value = math.NaN()
		} else if !valid {
			return nil, false
		}
		row = append(row, value)
	}
	return row, row != nil
}

func nameFlag(command *cobra.Command, target **string, name, usage string) {
	command.Flags().Var(&checkedValue{kind: "NAME", set: func(text string) error {
		if *target != nil {
			return usagef("give it once")
		}
		*target = &text
		return nil
	}}, name, usage)
}

func (q *conceptQuery) load(name string) (err error) {
	q.opts.Threads = q.threads
	q.model, err = loadModel[*concept.Model](q.app, name, "concepts")
	if _, missing := os.Stat(name); err != nil && missing == nil && !strings.EqualFold(filepath.Ext(name), ".npz") {
		err = fmt.Errorf("%w; if it holds the ratings, first fit a model with 'eckart concepts FILE --model MODEL.npz'", err)
	}
	return err
}

// profile places the row that the flags describe.
func (q *conceptQuery) profile() (*concept.Profile, error) {
	switch {
	case q.row != nil:
		return q.model.RowNamed(*q.row)
	case q.text != nil:
		return q.model.QueryWords(format.Words(*q.text))
	case q.whole != nil:
		return q.model.QueryRow(q.whole)
	}
	for _, name := range slices.Sorted(maps.Keys(q.ratings)) {
		if _, err := q.model.FindColumn(name); err != nil && strings.Contains(name, "=") {
			return nil, usagef("there is no column %q; give --query once for each column, as in --query Alien=4 --query Titanic=2", name)
		}
	}
	return q.model.QueryNamed(q.ratings)
}

// ranking is the answer for a profile.
func (q *conceptQuery) ranking(profile *concept.Profile, items []concept.Item, noun, measure string) summary.Ranking {
	q.say(profile.Remarks()...)
	result := summary.Ranking{ConceptVector: profile.Vector(), Items: items, Noun: noun, Measure: measure}
	if q.whole != nil {
		result.MappedBack = profile.Scores()
	}
	return result
}

func recommendCommand(a *app) *cobra.Command {
	q := &conceptQuery{app: a}
	many := &listsRun{conceptQuery: q}
	command := &cobra.Command{
		Use:   "recommend MODEL",
		Short: "List the best items that a person has not rated",
		Long: "Map a known row, or a new one, into a model's concept space and back, and list the best columns\n" +
			"that it has not rated. With neither, a model that predicts ratings lists the best for a newcomer.\n" +
			"--all and --new write the lists of many rows as one table.",
		Example: "  eckart concepts examples/ratings.csv --model films.npz\n  eckart recommend films.npz --query Matrix=4 --top 2\n" +
			"  eckart recommend films.npz --all --top 2 -o lists.csv",
		Args: arguments(false, "MODEL"),
	}
	command.RunE = a.run(func(ctx context.Context, args []string) error {
		if many.wanted() {
			return many.run(ctx, args[0])
		}
		return q.recommend(args[0])
	})
	q.flags(command, "row", "a row of the fit, by name or title")
	command.Flags().BoolVar(&q.opts.IncludeRated, "include-rated", false, "also list what the row has rated")
	many.addFlags(command)
	return command
}

func (q *conceptQuery) recommend(name string) error {
	if err := q.load(name); err != nil {
		return err
	}
	predicts := q.model.Options().PredictRatings
	if q.row == nil && q.whole == nil && len(q.ratings) == 0 {
		if !predicts {
			return usagef("say whom to recommend for, with --row NAME or --query NAME=VALUE, or for many with --all or --new FILE")
		}
		q.note("with no --row and no --query, the ratings are those of the biases alone")
	}
	profile, err := q.profile()
	if err != nil {
		return err
	}
	items, err := profile.Recommend(q.opts)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		q.note("the row has rated every column; --include-rated lists them")
	}
	result := q.ranking(profile, items, "column", "score")
	if predicts {
		result.Bias, result.Measure = new(profile.Bias()), "rating"
	}
	return q.finish(result)
}
