package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/eckart-go/eckart/internal/run"
)

// style is what a number format says of a stored number (ECMA-376, part 1, 18.8.30 and 18.8.31).
type style struct {
	date, elapsed bool
	mask          string // of a code, such as 000-00-0000
}

var (
	// literals are shown as they are, or choose a colour, a condition or a language.
	literals = run.Pattern(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|e[-+]`)
	elapsed  = run.Pattern(`\[(h+|m+|s+)\]`)
	fraction = run.Pattern(`s[.,]0+`)
	masks    = run.Pattern(`^(0+(-0+)+|0{3,})$`)
)

// builtIn returns the style of a format that a workbook gives only by its number.
func builtIn(id int) style {
	return style{
		date:    id >= 14 && id <= 22 || id >= 27 && id <= 36 || id == 45 || id == 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81,
		elapsed: id == 46 || id == 79,
	}
}

// styleOf reads a format code, whose first section is that of positive numbers.
func styleOf(code string) style {
	code = strings.ToLower(code)
	if mask := strings.NewReplacer(`\`, "", `"`, "").Replace(code); masks().MatchString(mask) {
		return style{mask: mask}
	}
	bare, _, _ := strings.Cut(literals().ReplaceAllString(code, ""), ";")
	bare = fraction().ReplaceAllString(bare, "s")
	return style{
		date:    (strings.ContainsAny(bare, "ymdhs") || strings.Contains(bare, "aaa")) && !strings.ContainsAny(bare, "0#?"),
		elapsed: elapsed().MatchString(code),
	}
}

// spell returns the text of a stored number: a date as in ISO 8601, a code with all its digits.
func (s style) spell(stored string, from1904 bool) string {
	if s == (style{}) {
		return stored
	}
	const secondsPerDay, lastDay = 86400, 2958465
	value, err := strconv.ParseFloat(stored, 64)
	seconds := int64(math.Round(value * secondsPerDay))
	switch {
	case err != nil || s.mask == "" && !(math.Abs(value) <= lastDay):
		return stored
	case s.mask != "":
		return fill(s.mask, value, stored)
	case s.elapsed && value < 0:
		return "-" + s.spell(stored[1:], from1904)
	case s.elapsed:
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if value >= 1 && value < 61 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	switch moment := time.Unix(epoch.Unix()+seconds, 0).UTC(); {
	case value >= 0 && value < 1:
		return moment.Format(time.TimeOnly)
	case seconds%secondsPerDay == 0:
		return moment.Format(time.DateOnly)
	default:
		return moment.Format(time.DateTime)
	}
}

// fill puts the digits of a whole number in the place of a mask's zeros, from the right.
func fill(mask string, value float64, stored string) string {
	if value < 0 || value != math.Trunc(value) {
		return stored
	}
	digits, text := strconv.FormatFloat(value, 'f', 0, 64), []byte(mask)
	for at := len(text) - 1; at >= 0 && digits != ""; at-- {
		if text[at] == '0' {
			text[at], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return digits + string(text)
}
