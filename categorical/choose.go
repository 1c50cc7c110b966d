package categorical

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// What may be decided of a column. The names of all such columns end the text.
var (
	identifiers = matrix.Decision.Remark("answers-as-labels", "kept as labels, as they seem to be identifiers, dates or free text: ").See("Categories")
	constant    = matrix.Decision.Remark("columns-constant", "left out, as every row has the same value or none: ")
	measured    = matrix.Decision.Remark("amounts-left-out", "left out, as they hold amounts, which 'eckart famd' analyses together with the answers: ").See("Categories")
	codes       = matrix.Decision.Remark("numbers-as-categories", "each number is taken as a category, as these columns have few and those are whole: ")
	scales      = matrix.Decision.Remark("codes-as-amounts", "taken as amounts, though their few whole numbers may be codes for categories: ").See("Categories")
	ticks       = matrix.Decision.Remark("empty-as-category", "an empty cell is taken as a box that was not ticked, as these columns have just one other answer: ")
	spellings   = matrix.Decision.Remark("categories-merged", "answers that differ only in capitals or a final full stop are taken as one in ").See("Case")
	regions     = matrix.Decision.Remark("na-as-category", "NA is taken as an answer, as the others have two capitals too, in ").See("NA")
	verdicts    = []matrix.Remark{identifiers, constant, measured, codes, scales, ticks, spellings, regions}
)

// variable is a column that is analysed.
type variable struct {
	name       string
	categories []string // nil for amounts
}

// chooser decides what the columns of a survey hold.
type chooser struct {
	*fit
	schema matrix.Schema
	total  int // rows
}

func (f *fit) chooser(rows int) *chooser { return &chooser{f, f.data.Schema(), rows} }

func (c *chooser) decide(v matrix.Remark, name string) { c.decided[v] = append(c.decided[v], name) }

// explain adds a remark for each kind of decision.
func (c *chooser) explain() {
	for _, v := range verdicts {
		if names := c.decided[v]; names != nil {
			v.Text += columns.List(names)
			c.Add(v)
		}
	}
}

// choose returns the columns to analyse.
func (c *chooser) choose(all []*tally) ([]variable, error) {
	var variables []variable
	for _, t := range all {
		number, chosen := t.number >= 0 && !t.certain, c.schema.Answers != nil && c.schema.Answers.Chosen
		switch {
		case number && !chosen && isFrequency(t.name) && !c.weighted:
			return nil, ask(fmt.Sprintf("column %q is named as if it counted the rows", t.name),
				"it says how often each row occurs", "Options.Weights "+run.Word(t.name), "it is of no use", "Options.Exclude "+run.Word(t.name), "it is a variable", "Options.Columns '*'")
		case number && c.method == FAMD:
			if variables = append(variables, variable{name: t.name}); t.coded() && len(t.codes) > 2 && c.total >= 3*len(t.codes) {
				c.decide(scales, t.name)
			}
		case number && !t.coded() && chosen:
			return nil, ask(fmt.Sprintf("column %q holds amounts, which a multiple correspondence analysis cannot take", t.name),
				"they are to be analysed as such", "'eckart famd'", "each number is a category", "Options.Categories "+run.Word(t.name), "it is of no use", "Options.Exclude "+run.Word(t.name))
		case number && !t.coded():
			c.decide(measured, t.name)
		default:
			categories, err := c.categories(t)
			if err != nil {
				return nil, err
			}
			if categories != nil {
				variables = append(variables, variable{t.name, categories})
			}
			if categories != nil && number {
				c.decide(codes, t.name)
			}
		}
	}
	return variables, nil
}

func isFrequency(name string) bool {
	return slices.Contains([]string{"freq", "n", "count", "counts"}, columns.Fold(name)) && name != "N" // which may be nitrogen
}

// categories returns those of a column in their natural order, or nil if it is not to be analysed.
func (c *chooser) categories(t *tally) ([]string, error) {
	answers, gaps := c.answersOf(t)
	exact := len(answers)
	answers = c.merge(answers)
	list := slices.SortedFunc(maps.Keys(answers), func(a, b string) int {
		return cmp.Or(columns.CompareNaturally(columns.Fold(a), columns.Fold(b)), cmp.Compare(a, b))
	})
	if !t.certain {
		if err := checkNumerals(t, list); err != nil {
			return nil, err
		}
		if len(list) > 1 && (t.many || columns.Identifies(t.name) || isFreeText(t.name, answers, gaps) || 2*matches(list, date().MatchString) > len(list)) {
			c.decide(identifiers, t.name)
			return nil, nil
		}
	}
	if len(list) == 1 && exact > 1 && c.Case == "" {
		return nil, ask(fmt.Sprintf("the answers in column %q differ only in capitals or a final full stop", t.name), "those matter", "Options.Case keep", "they do not", "Options.Case ignore")
	} else if len(list) < exact {
		c.decide(spellings, t.name)
	}
	const fewTicks = 20 // fewer empty cells than one in so many are mere gaps
	empty := t.cells[""]
	switch {
	case gaps > 0 && c.Missing == MissingCategory:
		list = append(list, "")
	case len(list) == 1 && empty != nil && fewTicks**empty >= c.total:
		list = append(list, "")
		c.decide(ticks, t.name)
	}
	if len(list) < 2 {
		c.decide(constant, t.name)
		return nil, nil
	}
	return list, nil
}

var twoCapitals = run.Pattern(`^[A-Z]{2}$`)

// answersOf counts the tidy answers of a column, and the cells that hold none.
func (c *chooser) answersOf(t *tally) (answers map[string]int, gaps int) {
	answers, na := map[string]int{}, 0
	for text, count := range t.cells {
		switch text = fitted.Tidy(text); {
		case !fitted.NoAnswer(text, c.schema.NA), text != "" && slices.Contains(c.Real, text):
			answers[text] += *count
		case text == "NA" && !slices.Contains(c.schema.NA, text):
			na += *count
		default:
			gaps += *count
		}
	}
	// Genotypes and states are written so too, and R writes NA for their gaps. Continents are not in doubt.
	others := slices.Collect(maps.Keys(answers))
	if na > 0 && answers["EU"] > 0 && matches(others, twoCapitals().MatchString) == len(others) {
		answers["NA"], na = na, 0
		c.decide(regions, t.name)
	}
	return answers, gaps + na
}

// merge joins the answers that differ only in capitals or a final full stop, under their commonest spelling.
func (c *chooser) merge(answers map[string]int) map[string]int {
	if c.Case == CaseKeep {
		return answers
	}
	spelling, merged := map[string]string{}, map[string]int{}
	for _, text := range slices.Sorted(maps.Keys(answers)) {
		if key := fitted.Loose(text); answers[text] > answers[spelling[key]] {
			spelling[key] = text
		}
	}
	for text, count := range answers {
		merged[spelling[fitted.Loose(text)]] += count
	}
	return merged
}

var asksForText = run.Pattern(`(?i)(^|[^a-z])(comments?|remarks?|notes?|feedback|suggestions?|specify|anything else)($|[^a-z])`)

// isFreeText reports whether so many answers were given only once that they are no
// categories. A few are enough if most people gave none, or if the question asks for text.
func isFreeText(name string, answers map[string]int, gaps int) bool {
	const few, many = 3, 10
	once, all := 0, 0
	for _, count := range answers {
		if all += count; count == 1 {
			once++
		}
	}
	optional, asked := gaps > all, asksForText().MatchString(name)
	switch {
	case once == all && all > 2, asked && once >= few, asked && optional && once > 0:
		return true
	case optional:
		return once >= few && 5*once > all
	}
	return once >= many && 5*once > all
}

var date = run.Pattern(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ][A-Za-z]{3,9}[- ,]+\d\d(\d\d)?|[A-Za-z]{3,9} \d\d?, \d{4})([ T,].*)?$`)

func matches(list []string, is func(string) bool) (n int) {
	for _, text := range list {
		if is(text) {
			n++
		}
	}
	return n
}

// checkNumerals stops at a column of text that is mostly many different numbers, and so may hold amounts.
func checkNumerals(t *tally, list []string) error {
	words := slices.DeleteFunc(slices.Clone(list), func(text string) bool {
		_, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		return err == nil
	})
	numerals := len(list) - len(words)
	if numerals <= mostCodes || len(words) > 5 || columns.Identifies(t.name) {
		return nil
	}
	saw, use := fmt.Sprintf("column %q holds numbers as text", t.name), "Options.Columns with its name among the others"
	if len(words) > 0 {
		saw, use = fmt.Sprintf("column %q has %s among %s", t.name, columns.List(words), run.Counted(numerals, "different number")), ""
		for _, text := range words {
			use += " Options.NA " + run.Word(text)
		}
	}
	return ask(saw, "it holds amounts", strings.TrimSpace(use), "it holds categories", "Options.Categories "+run.Word(t.name), "it holds labels", "Options.ID "+run.Word(t.name))
}

// ask returns the error for what was seen, given pairs of a reading and the option for it.
func ask(saw string, pairs ...string) error {
	e := &matrix.AmbiguityError{Saw: saw}
	for pair := range slices.Chunk(pairs, 2) {
		e.Readings = append(e.Readings, matrix.Reading{If: pair[0], Use: pair[1]})
	}
	return e
}
