package columnar

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eckart-go/eckart/matrix"
)

// pandas is what pandas records of a table, as "Storing pandas DataFrame objects
// in Apache Parquet format" in its developer's guide describes.
type pandas struct {
	Index   []json.RawMessage `json:"index_columns"` // names, and ranges
	Columns []struct {
		Field string `json:"field_name"`
		Type  string `json:"pandas_type"`
		NumPy string `json:"numpy_type"`
	} `json:"columns"`
}

// counter is an index that pandas stores as three numbers.
type counter struct {
	Kind, Name        string
	Start, Stop, Step int
}

func (c counter) rows() int {
	return max(0, int(math.Ceil(float64(c.Stop-c.Start)/float64(c.Step))))
}

// declared is a file with what pandas says of its columns.
type declared struct {
	File
	fields      []Field
	counter     counter // the last field, unless its Step is 0
	first, next int     // the rows at which this run and the next begin
}

func declare(file File) *declared {
	d := &declared{File: file, fields: slices.Clone(file.Fields())}
	var p pandas
	_ = json.Unmarshal([]byte(file.Metadata("pandas")), &p) // what it does not say is taken from the types
	labels := map[string]string{}                           // with their NumPy types
	for _, c := range p.Columns {
		if c.Type == "categorical" || strings.HasPrefix(c.NumPy, "period[") || strings.HasPrefix(c.NumPy, "timedelta") || strings.HasPrefix(c.NumPy, "interval") {
			labels[c.Field] = c.NumPy
		}
	}
	for _, entry := range p.Index {
		if name := ""; json.Unmarshal(entry, &name) == nil {
			labels[name] = cmp.Or(labels[name], "index")
		} else {
			_ = json.Unmarshal(entry, &d.counter) // a name that is no string is left out
		}
	}
	for i, f := range d.fields {
		parent := f.Name[:max(0, strings.LastIndexByte(f.Name, '.'))]
		numPy, ok := labels[f.Name]
		if (ok || strings.HasPrefix(labels[parent], "interval")) && f.Class >= Integer && !f.List {
			d.fields[i].Class = Coded
		}
		if period, ok := strings.CutPrefix(numPy, "period["); ok {
			d.fields[i].Period = strings.TrimSuffix(period, "]")
		}
	}
	// The default index says nothing, and one of another length was made for another table.
	c := d.counter
	if c.Kind != "range" || c.Step == 0 || c.Name == "" && c.Start == 0 && c.Step == 1 || file.Rows() > 0 && file.Rows() != c.rows() ||
		slices.ContainsFunc(d.fields, func(f Field) bool { return f.Name == c.Name }) {
		d.counter = counter{}
	} else {
		d.fields = append(d.fields, Field{Name: cmp.Or(c.Name, "__index_level_0__"), Class: Coded, Label: matrix.LabelInteger})
	}
	return d
}

func (d *declared) Fields() []Field { return d.fields }

func (d *declared) NextRun() (int, error) {
	rows, err := d.File.NextRun()
	d.first, d.next = d.next, d.next+rows
	return rows, err
}

func (d *declared) Bytes(fields []int) (all, most float64, err error) {
	return d.File.Bytes(slices.DeleteFunc(fields, func(j int) bool { return j == len(d.File.Fields()) || d.fields[j].Class == Null }))
}

func (d *declared) Cursor(field int) (Cursor, error) {
	switch {
	case d.counter.Step != 0 && field == len(d.fields)-1:
		return &counting{counter: d.counter, row: d.first}, nil
	case d.fields[field].Class == Null:
		return &counting{counter: counter{Step: 1}}, nil
	}
	cursor, err := d.File.Cursor(field)
	if f := d.fields[field]; f.Period != "" || f.Unit != "" {
		cursor = spelling{cursor, f}
	}
	return cursor, err
}

// counting gives the values of a range, and nulls after its end.
type counting struct {
	Cursor // no range is asked for lists
	counter
	row int
}

func count[T any](c *counting, dst []T, of func(int) T, null T) error {
	for i := range dst {
		if dst[i] = null; c.row+i < c.rows() {
			dst[i] = of(c.Start + (c.row+i)*c.Step)
		}
	}
	c.row += len(dst)
	return nil
}

func (c *counting) Numbers(dst []float64) error {
	return count(c, dst, func(n int) float64 { return float64(n) }, math.NaN())
}

func (c *counting) Texts(dst []string) error { return count(c, dst, strconv.Itoa, "") }

// spelling writes whole numbers as the durations or periods that they count.
type spelling struct {
	Cursor
	field Field
}

func (s spelling) Texts(dst []string) error {
	err := s.Cursor.Texts(dst)
	for i, text := range dst {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			dst[i] = cmp.Or(period(n, s.field.Period), text+s.field.Unit)
		}
	}
	return err
}

// period returns the name of pandas' period n, where 0 holds the start of 1970,
// or "" for a frequency that it does not know.
func period(n int64, frequency string) string {
	months := func(each int) time.Time { return time.Date(1970, time.Month(1+each*int(n)), 1, 0, 0, 0, 0, time.UTC) }
	seconds := func(each int64) time.Time { return time.Unix(n*each, 0).UTC() }
	switch base, _, _ := strings.Cut(frequency, "-"); base {
	case "Y", "A":
		return months(12).Format("2006")
	case "Q":
		return fmt.Sprintf("%dQ%d", months(3).Year(), (months(3).Month()+2)/3)
	case "M":
		return months(1).Format("2006-01")
	case "D":
		return seconds(86400).Format(time.DateOnly)
	case "h", "H":
		return seconds(3600).Format("2006-01-02 15:04")
	case "min", "T":
		return seconds(60).Format("2006-01-02 15:04")
	case "s", "S":
		return seconds(1).Format(time.DateTime)
	}
	return ""
}
