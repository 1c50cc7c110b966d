package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/eckart-go/eckart/internal/formats/number"
)

// dates turns dates, times and truth values, which are stored as numbers, into
// text. Only the way a cell is shown tells them from numbers, and that is slow
// to work out, so after the first rows each column keeps to its last cell's kind.
type dates struct {
	shown    *excelize.Rows
	from1904 bool
	cells    int // that have been shown
	kinds    []cellKind
}

type cellKind uint8

const (
	plain cellKind = iota
	date
	truth
)

const cellsShown = 100_000

// calendar matches a number that is shown as a date or a time.
var calendar = regexp.MustCompile(`\d:\d\d|\d[-/]\d\d?[-/]\d|^\d\d?\.\d\d?\.\d\d(\d\d)?$|^\d{4}[-/]\d\d$|^\d\d[-/]\d{4}$|\d[年月]|` +
	`(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ .,]+\d|\d[-/ ](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b`)

func newDates(book *excelize.File, sheet string) (*dates, error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	shown, err := book.Rows(sheet)
	return &dates{shown: shown, from1904: properties.Date1904 != nil && *properties.Date1904}, err
}

func (d *dates) rewrite(cells []string) (err error) {
	var shown []string
	if d.cells < cellsShown && d.shown.Next() {
		if shown, err = d.shown.Columns(); err != nil {
			return err
		}
		d.cells += len(shown)
	}
	d.kinds = append(d.kinds, make([]cellKind, max(0, len(cells)-len(d.kinds)))...)
	for j, cell := range cells {
		value, ok := number.Parse([]byte(cell))
		if !ok {
			continue
		}
		switch {
		case j >= len(shown):
		case shown[j] == "TRUE" || shown[j] == "FALSE":
			d.kinds[j] = truth
		case shown[j] != cell && calendar.MatchString(shown[j]):
			d.kinds[j] = date
		default:
			d.kinds[j] = plain
		}
		switch {
		case d.kinds[j] == truth && (value == 0 || value == 1):
			cells[j] = strings.ToUpper(strconv.FormatBool(value == 1))
		case d.kinds[j] == date:
			cells[j] = d.format(value, cell)
		}
	}
	return nil
}

// format writes a date as ISO 8601 does.
func (d *dates) format(days float64, stored string) string {
	moment, err := excelize.ExcelDateToTime(days, d.from1904)
	switch moment = moment.Round(time.Second); {
	case err != nil:
		return stored
	case days < 1:
		return moment.Format(time.TimeOnly)
	case days == math.Trunc(days):
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime)
}
