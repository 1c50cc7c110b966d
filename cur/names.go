package cur

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// pickByName turns the picks that are given as text into indices.
func (o *Options) pickByName(t matrix.Table) (remarks []matrix.Remark, err error) {
	rows, cols := t.Dims()
	for _, side := range []struct {
		option string
		axis   *columns.Axis
		texts  []string
		picks  *[]int
	}{
		{"PickRows", columns.NewAxis("row", rows, t.RowNames(), nil), o.PickRowNames, &o.PickRows},
		{"PickColumns", columns.NewAxis("column", cols, t.Names, nil), o.PickColumnNames, &o.PickColumns},
	} {
		indices, reading, err := readPicks(side.axis, side.texts)
		if err != nil {
			return nil, &matrix.OptionError{Option: side.option, Problem: err.Error()}
		}
		if *side.picks = slices.Concat(*side.picks, indices); reading != "" {
			remarks = append(remarks, matrix.Decision.Remark("picks-read", "Options.%s: %s", side.option, reading))
		}
	}
	return remarks, nil
}

// readPicks reads a list of names and indices, and says how if there were two ways.
func readPicks(x *columns.Axis, values []string) (indices []int, reading string, err error) {
	var texts []string
	for _, value := range values {
		if i, _ := x.Named(value); i >= 0 {
			texts = append(texts, value)
		} else {
			texts = append(texts, strings.Split(value, ",")...)
		}
	}
	indices, byName := make([]int, len(texts)), make([]int, len(texts))
	var named, unnamed string // numbers that are names, and that are not
	for at, text := range texts {
		if byName[at], err = x.Named(text); err != nil {
			return nil, "", err
		}
		index, notNumber := strconv.Atoi(strings.TrimSpace(text))
		switch {
		case notNumber != nil:
			if index, err = x.Find(text); err != nil {
				return nil, "", err
			}
		case byName[at] < 0 && !strings.Contains(text, "+"):
			unnamed = text
		case byName[at] >= 0 && byName[at] != index:
			index, named = byName[at], text
		}
		indices[at] = index
	}
	switch {
	case x.Names == nil && unnamed != "" && !slices.Contains(indices, 0):
		return indices, "numbers are indices from 0, so 1 is the second " + x.Noun, nil
	case named == "":
		return indices, "", nil
	case unnamed != "":
		return nil, "", fmt.Errorf("%s is a name, but %s is not; give names, or mark indices from 0 with a plus, as in +%[1]s", named, unnamed)
	}
	return indices, "numbers that are names are taken as names; a plus, as in +" + named + ", marks an index from 0", nil
}

// countPicks returns the most picks that a list can hold.
func countPicks(values []string) int {
	return len(values) + strings.Count(strings.Join(values, ""), ",")
}
