package columns

import (
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

// TakesWords reports whether columns of words may be variables, so that none need hold numbers.
func TakesWords(o options.Read) bool {
	return o.Categorical || len(o.Categories) > 0 || o.Expect.Categories != nil
}

// Categorize makes labels of the columns whose text is to be read as categories:
// those that the options or the model say so of, and those that would be variables
// or doubtful, and that are worded.
func Categorize(o options.Read, names []string, roles []Role, worded func(column int) bool) error {
	if !TakesWords(o) {
		return nil
	}
	named, err := Find("Categories", o.Categories, names, len(roles))
	if err != nil {
		return err
	}
	var fitted []string
	for v, categories := range o.Expect.Categories {
		if categories != nil {
			fitted = append(fitted, o.Expect.Names[v])
		}
	}
	expected, labels := among(names, fitted), among(names, o.Expect.LabelNames)
	for j, role := range roles {
		switch {
		case role >= Label:
		case slices.Contains(named, j), slices.Contains(expected, j) && (slices.Contains(labels, j) || worded(j)):
			roles[j] = Label
		case o.Expect.Cols == 0 && role != Spare && worded(j):
			roles[j] = Label
		}
	}
	return nil
}

// Answers tells which of a file's labels may be analysed as categories. Aside are
// the numbers that [SetAside] made labels. The options must have passed [Categorize].
func Answers(o options.Read, names []string, cols int, labels, aside []int) *matrix.Answers {
	if names == nil || len(labels) == 0 && len(o.Columns) == 0 {
		return nil
	}
	find := func(specs []string) []int {
		found, _ := Find("", specs, names, cols)
		return found
	}
	ids, chosen, named := find(o.ID), find(o.Columns), find(o.Categories)
	a := &matrix.Answers{Chosen: chosen != nil}
	for _, j := range labels {
		switch {
		case slices.Contains(ids, j) || names[j] == "":
		case slices.Contains(named, j):
			a.Words, a.Certain = append(a.Words, names[j]), append(a.Certain, names[j])
		case slices.Contains(chosen, j), !a.Chosen && !slices.Contains(aside, j) && !IsIndex(names[j]):
			a.Words = append(a.Words, names[j])
		}
	}
	return a
}

// Identifies reports whether a name is plainly that of an identifier or a date, as
// respondent_id is. A word such as "day" or "site" may as well name a question.
func Identifies(name string) bool { return identifies(name, false) }

// WordsHint ends the error for a table without numbers, if it may be a survey.
func WordsHint(o options.Read, a *matrix.Answers) string {
	if a == nil || len(a.Words) < 2 || o.Expect.Cols > 0 {
		return ""
	}
	return "; 'eckart mca' analyses answers that are words"
}
