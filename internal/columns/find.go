package columns

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Find returns the columns, from 0, that the values of an option stand for.
// Each is a name, a position from 1, a range of either ("2-5", "a:d", "3-"), a
// pattern ("MT-*"), or a list of those with commas. A name wins over every other
// reading, and a plus before a position or a range ("+300") says that it is no name.
func Find(option string, specs, names []string, cols int) ([]int, error) {
	var columns []int
	f := finder{NewIndex(names), names, cols}
	for _, spec := range specs {
		parts := []string{spec}
		if len(f.Find(spec)) == 0 {
			parts = strings.Split(spec, ",")
		}
		for _, part := range parts {
			from, to, err := f.findRange(part)
			if err != nil {
				if like := f.like(part); like != nil {
					columns = append(columns, like...)
					continue
				}
				return nil, &matrix.OptionError{Option: option, Problem: err.Error()}
			}
			for j := from; j <= to; j++ {
				columns = append(columns, j)
			}
		}
	}
	return columns, nil
}

type finder struct {
	Index
	names []string
	cols  int
}

// like returns the columns whose names fit a pattern, in which * stands for any
// text. Case counts, unless nothing then fits.
func (f finder) like(pattern string) (found []int) {
	if !strings.Contains(pattern, "*") {
		return nil
	}
	whole := "^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(pattern)), `\*`, ".*") + "$"
	for _, flags := range []string{"(?s)", "(?is)"} {
		fits, err := regexp.Compile(flags + whole)
		if err != nil || found != nil {
			break
		}
		for j, name := range f.names {
			if fits.MatchString(name) {
				found = append(found, j)
			}
		}
	}
	return found
}

// findRange returns the first and last column of a range or a single column.
func (f finder) findRange(spec string) (from, to int, err error) {
	if bare, marked := strings.CutPrefix(strings.TrimSpace(spec), "+"); marked && isPosition(bare[:min(1, len(bare))]) && len(f.Find(spec)) == 0 {
		return finder{NewIndex(nil), nil, f.cols}.findRange(bare)
	}
	from, err = f.findOne(spec)
	if err == nil {
		return from, from, f.doubt(spec, spec)
	}
	for at, c := range spec {
		if c != '-' && c != ':' || at == 0 {
			continue
		}
		from, fromErr := f.findOne(spec[:at])
		if fromErr != nil {
			continue
		}
		if at == len(spec)-1 {
			return from, f.cols - 1, f.doubt(spec, spec[:at])
		}
		to, toErr := f.findOne(spec[at+1:])
		switch {
		case toErr == nil && from <= to:
			return from, to, f.doubt(spec, spec[:at], spec[at+1:])
		case toErr == nil:
			err = fmt.Errorf("the range %q runs backwards", spec)
		case c == ':' || isPosition(spec[:at]):
			err = toErr
		}
	}
	return 0, 0, err
}

func isPosition(spec string) bool {
	_, err := strconv.ParseUint(strings.TrimSpace(spec), 10, 63)
	return err == nil
}

func (f finder) findOne(spec string) (int, error) {
	switch matches := f.Find(spec); {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return 0, fmt.Errorf("columns %d and %d are both named %q; give a position, such as +%[1]d", matches[0]+1, matches[1]+1, spec)
	case isPosition(spec):
		position, _ := strconv.Atoi(strings.TrimSpace(spec))
		if position < 1 || position > f.cols {
			if _, numbered := numberedFrom(f.names); numbered {
				return 0, fmt.Errorf("there is no column %d; the names run from %q to %q, and positions from 1 to %d", position, f.names[0], f.names[len(f.names)-1], f.cols)
			}
			return 0, fmt.Errorf("there is no column %d; positions run from 1 to %d", position, f.cols)
		}
		return position - 1, nil
	case len(f.names) == 0:
		return 0, fmt.Errorf("there is no column %q; the columns have no names, so give a position from 1 to %d", spec, f.cols)
	case strings.HasPrefix(spec, "@"):
		return 0, fmt.Errorf("there is no column %q, nor a file %q; %s", spec, spec[1:], Suggest(spec, f.names))
	}
	return 0, fmt.Errorf("there is no column %q; %s", spec, Suggest(spec, f.names))
}

// numberedFrom returns the size of the smallest name, and whether most names are
// numbers, as wavelengths and years are.
func numberedFrom(names []string) (least float64, numbered bool) {
	least, count := math.Inf(1), 0
	for _, name := range names {
		if value, ok := numeral(name); ok {
			least, count = min(least, math.Abs(value)), count+1
		}
	}
	return least, 2*count > len(names)
}

func numeral(name string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(name), 64)
	return value, err == nil && value*0 == 0
}

// doubt refuses a position that may have been meant as a name. That is one which
// leads to a column named by another number, unless it, or the other end of its
// range, is too small for such a name: 2 is no year.
func (f finder) doubt(spec string, ends ...string) error {
	lowest, mixed, stray := math.MaxInt, false, -1
	for _, end := range ends {
		if j, _ := f.findOne(end); len(f.Find(end)) > 0 {
			mixed = mixed || isPosition(end)
		} else if lowest = min(lowest, j+1); stray < 0 && j < len(f.names) {
			if _, ok := numeral(f.names[j]); ok {
				stray = j
			}
		}
	}
	if stray < 0 {
		return nil
	}
	if least, numbered := numberedFrom(f.names); !numbered || !mixed && float64(lowest) < least/10 {
		return nil
	}
	err := fmt.Errorf("no column is named %d, and the one at that position is named %q; give a name", stray+1, f.names[stray])
	if _, _, bad := (finder{NewIndex(nil), nil, f.cols}).findRange(spec); bad == nil {
		err = fmt.Errorf("%w, or write +%s to count by position", err, strings.TrimSpace(spec))
	}
	return err
}

// Spell writes rising columns, from 0, as the value of an option that [Find] reads
// back, also if the names are numbers. The names may be nil.
func Spell(names []string, columns []int) string {
	var parts []string
	f := finder{NewIndex(names), names, math.MaxInt}
	for from := 0; from < len(columns); {
		to := from
		for to+1 < len(columns) && columns[to+1] == columns[to]+1 {
			to++
		}
		part := strconv.Itoa(columns[from] + 1)
		if to > from {
			part += "-" + strconv.Itoa(columns[to]+1)
		}
		if first, last, err := f.findRange(part); err != nil || first != columns[from] || last != columns[to] {
			part = "+" + part
		}
		parts, from = append(parts, part), to+1
	}
	return strings.Join(parts, ",")
}

// Option returns one column as the value of an option that can be pasted into a shell: its
// name if that is plain and its own, and otherwise its position. The names may be nil.
func Option(names []string, j int) string {
	const longest = 40
	if j < len(names) && len(names[j]) < longest && run.Word(names[j]) == names[j] && names[j][0] > '9' && len(NewIndex(names).Exact(names[j])) == 1 {
		return names[j]
	}
	return Spell(names, []int{j})
}
