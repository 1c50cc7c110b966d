package cur

import (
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
	var numbers, names int
	for at, text := range texts {
		if byName[at], err = x.Named(text); err != nil {
			return nil, "", err
		}
		if indices[at], err = strconv.Atoi(strings.TrimSpace(text)); err == nil {
			numbers++
		} else if indices[at], err = x.Find(text); err != nil {
			return nil, "", err
		}
		if byName[at] >= 0 {
			names++
		}
	}
	if numbers == len(texts) && names < len(texts) {
		if names > 0 {
			reading = "not all of these are names, so all are taken as indices from 0"
		}
		return indices, reading, nil
	}
	for at, i := range byName {
		if i >= 0 && i != indices[at] {
			indices[at], reading = i, "numbers that are names are taken as names, not as indices"
		}
	}
	return indices, reading, nil
}
