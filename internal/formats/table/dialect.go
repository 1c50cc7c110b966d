package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// separators are those that are tried, the rarest in ordinary text first.
var separators = []string{"\t", "::", ";", "|", ","}

var separatorNames = map[string]string{",": "comma", ";": "semicolon", "\t": "tab", " ": "space", "|": "pipe"}

// parseSeparator reads the value of Options.Delimiter.
func parseSeparator(value string) (string, error) {
	for sep, name := range separatorNames {
		if strings.EqualFold(value, name) {
			return sep, nil
		}
	}
	switch {
	case value == `\t`:
		return "\t", nil
	case value == "whitespace":
		return " ", nil
	case len(value) > 4 || strings.ContainsAny(value, "\"\r\n0123456789.+-eE") || len(value) > 1 && strings.ContainsAny(value, " \t"):
		return "", matrix.OptionErrorf("Delimiter", "%q cannot separate cells; give a mark such as ; or ::, or comma, semicolon, tab, space or pipe", value)
	}
	return value, nil
}

func (d dialect) description() string {
	switch name := separatorNames[d.sep]; {
	case d.words:
		return "word vectors"
	case name != "":
		return name + "-separated"
	}
	return fmt.Sprintf("separated by %q", d.sep)
}

// sepLine matches the first line by which Excel is told the separator.
var sepLine = run.Pattern(`^"?(?i:sep)=([^"\r\n\d.eE+-])"?[,;\t ]*(?:\r\n|\r|\n)`)

// toldSeparator returns the separator of such a line at the start of a text, and the line's length, or 0.
func toldSeparator(text []byte) (sep string, length int) {
	if bytes.IndexByte(text[:min(len(text), len(`"sep=`))], '=') < 0 {
		return "", 0
	}
	match := sepLine().FindSubmatch(text[:min(len(text), 256)])
	if match == nil {
		return "", 0
	}
	return string(match[1]), len(match[0])
}

// trial is how well a dialect explains the sample.
type trial struct {
	dialect
	width   int // of the records that hold most of the numbers
	uniform bool
	tally
}

// tally describes the records of one width, by their first cells.
type tally struct {
	rows, weight int
	numberBytes  int
	joined       int // words that start or end with two numbers and a space between
	separators   int // words out of quotes that hold another candidate's separator
}

// cellsTried is how many cells of a record a trial classifies.
const cellsTried = 32

func (n *notation) try(d dialect, text []byte) trial {
	var widths []int
	tallies := map[int]*tally{}
	for c := (cursor{dialect: d, text: text}); c.at < len(text); {
		r := c.record()
		if r.filled == 0 {
			continue
		}
		var row tally
		for j, cell := range d.cells(r) {
			if j == cellsTried {
				break
			}
			n.count(&row, cell)
		}
		if r.remark() && (row.weight == 0 || isComment(r.text)) {
			continue
		}
		t := tallies[r.width]
		if t == nil {
			t = new(tally)
			tallies[r.width], widths = t, append(widths, r.width)
		}
		t.rows++
		t.weight += 1 + row.weight
		t.numberBytes += row.numberBytes * r.width / min(r.width, cellsTried)
		t.joined += row.joined
		t.separators += row.separators
	}
	best := trial{dialect: d}
	for _, width := range widths {
		if tallies[width].weight > best.weight {
			best.width, best.tally = width, *tallies[width]
		}
	}
	best.uniform = len(widths) == 1 && best.numberBytes > 0
	return best
}

func (n *notation) count(t *tally, c cell) {
	text := c.text
	switch kind, _ := n.classify(text); {
	case kind == word && listLength(text) > 0:
		t.weight++
		t.numberBytes += len(text)
	case kind == numeral || n.affixOf(text) != affix{}:
		t.weight++
		t.numberBytes += len(text)
	case kind == word:
		if !c.quoted && bytes.ContainsAny(text, ",;|") {
			t.separators++
		}
		if len(text) > 200 || bytes.IndexByte(text, ' ') < 0 {
			return
		}
		parts := bytes.Fields(text)
		if last := len(parts) - 1; last > 0 && (n.numerals(parts[:2]) || n.numerals(parts[last-1:])) {
			t.joined++
		}
	}
}

func (n *notation) numerals(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(text []byte) bool {
		kind, _ := n.classify(text)
		return kind != numeral
	})
}

// beats reports whether t explains the sample better than other: by giving all
// rows one width, or else by finding more of it to be numbers.
func (t trial) beats(other trial) bool {
	switch {
	case t.uniform != other.uniform:
		return t.uniform
	case t.numberBytes != other.numberBytes:
		return t.numberBytes > other.numberBytes
	}
	return t.rows > other.rows
}

// guessDialect chooses the separator.
func (s *sample) guessDialect() trial {
	var best trial
	for _, sep := range separators {
		if !bytes.Contains(s.head.Text, []byte(sep)) {
			continue
		}
		if t := s.tryOnHead(separatedBy(sep)); t.width > 1 && t.beats(best) {
			best = t
		}
	}
	// Spaces are common inside labels, so they win only where the best mark
	// leaves numbers stuck together, as a comma does in "1,5 2,5".
	decimalComma := s.opts.Decimal == "," && best.sep == ","
	if best.numberBytes > 0 && 2*best.joined < best.rows && !decimalComma {
		return best
	}
	spaced := s.tryOnHead(separatedBy(" "))
	if best.width > 0 && (spaced.numberBytes <= best.numberBytes || 2*spaced.separators > spaced.rows) {
		return best
	}
	if spaced.width > 1 {
		return spaced
	}
	// There is one column, whose name may hold spaces.
	if s.opts.Decimal == "," || s.opts.Thousands == "," {
		return s.tryOnHead(separatedBy(";"))
	}
	return s.tryOnHead(separatedBy(","))
}

func (s *sample) tryOnHead(d dialect) trial {
	return s.try(d, s.head.Text[:d.cut(s.head.Text, s.head.Whole)])
}
