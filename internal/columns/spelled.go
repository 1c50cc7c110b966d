package columns

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/format/options"
)

// leastSpelled is the length from which a list in text is a vector, and not a few tags or a place.
const leastSpelled = 16

// SpelledLength returns how many numbers a text such as [1 2 3] or {1,2,3} holds,
// or 0 if it is no such list. One that NumPy has cut short is longer than any.
func SpelledLength(text string) int {
	if len(text) < 2 || (text[0] != '[' || text[len(text)-1] != ']') && (text[0] != '{' || text[len(text)-1] != '}') {
		return 0
	}
	n, cut := 0, false
	for word := range strings.FieldsFuncSeq(text[1:len(text)-1], func(r rune) bool { return r == ',' || r <= ' ' }) {
		if _, err := strconv.ParseFloat(word, 64); err == nil {
			n++
		} else if cut = true; word != "..." {
			return 0
		}
	}
	if cut && n > 0 {
		return math.MaxInt
	}
	return n
}

// CheckSpelled stops at a column of text that no option names, and whose vectors
// of this length would be set aside in favour of fewer variables.
func CheckSpelled(o options.Read, names []string, column, length, variables int) error {
	if length < leastSpelled || length <= variables || len(o.Columns) > 0 || o.Expect.Names != nil || variables > 0 && variables == o.Expect.Cols {
		return nil
	}
	return fmt.Errorf("column %s holds vectors as text that cannot be read; store them as lists, or in a text table as \"[1,2,3]\", "+
		"which NumPy's tolist() and PostgreSQL's ::vector give; Options.Exclude %s leaves them out", Name(names, column), Spell(names, []int{column}))
}
