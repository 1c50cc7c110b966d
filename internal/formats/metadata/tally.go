package metadata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// shown is how many labels that do not match are named.
const shown = 5

// tally is what a pass has seen of rows that the sheet lacks, and the reverse.
type tally struct {
	rows, unmatched int
	examples        []string
	used            []bool // for each row of the sheet
}

func (j *joined) restart() {
	if j.tally != nil {
		j.tally = new(tally)
	}
}

func (j *joined) count(labels [][]string) {
	t := j.tally
	if t == nil {
		return
	}
	if t.used == nil {
		t.used = make([]bool, len(j.sheet.Rows))
	}
	for _, name := range labels[j.label] {
		t.rows++
		name = bare(name, j.labelEnd)
		if row, found := j.rows[name]; found {
			t.used[row] = true
		} else if t.unmatched++; len(t.examples) < shown && !slices.Contains(t.examples, name) {
			t.examples = append(t.examples, strings.Clone(name))
		}
	}
}

// report ends the first whole pass with its remarks.
func (j *joined) report() {
	t := j.tally
	if t == nil || t.rows == 0 {
		return
	}
	j.tally = nil
	var unused []string
	for i, row := range j.sheet.Rows {
		name := bare(row[j.column], j.columnEnd)
		if at, found := j.rows[name]; found && at == i && !t.used[i] {
			unused = append(unused, name)
		}
	}
	if t.unmatched > 0 {
		for i, name := range t.examples {
			t.examples[i] = fmt.Sprintf("%.60q", name)
			if near := columns.Nearest(name, unused); near != nil {
				t.examples[i] += fmt.Sprintf(" (nearest %.60q)", near[0])
			}
		}
		j.log.Add(matrix.Warning.Remark("metadata-unmatched", "%s lacks %s of the %s, whose new labels stay empty, such as %s",
			j.sheet.Name, run.Grouped(t.unmatched), run.Counted(t.rows, "row"), strings.Join(t.examples, ", ")))
	}
	if unused != nil {
		j.log.Add(matrix.Note.Remark("metadata-unused", "%s has %s that the data has not: %s", j.sheet.Name, run.Counted(len(unused), "name"), columns.List(unused)))
	}
}
