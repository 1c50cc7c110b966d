package declared

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// BeginsGEO reports whether text starts as a SOFT file or a series matrix does.
func BeginsGEO(head string) bool {
	return slices.ContainsFunc([]string{"^DATABASE = ", "^DATASET = ", "!Series_"}, func(start string) bool { return strings.HasPrefix(head, start) })
}

// OpenGEO reads the table of a GEO data set or series matrix. The samples are its
// variables, and the other columns labels.
func OpenGEO(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	l, err := newLines(ctx, in, opts.Encoding)
	if err != nil {
		return nil, err
	}
	for l.next() && !isMark(l.Bytes(), "begin") { //nolint:revive // what is above the table is not used
	}
	if !l.next() {
		return nil, in.Errorf("%w", cmp.Or(l.failure(), errors.New("it has no table of a data set or a series; for a series, take its series matrix file")))
	}
	d := table.Declared{Format: "GEO", Separator: "\t"}
	for name := range strings.SplitSeq(l.Text(), "\t") {
		d.Labels = append(d.Labels, !strings.HasPrefix(strings.Trim(name, `"`), "GSM"))
	}
	ended := false
	l.rewrite = func(dst, line []byte) ([]byte, error) {
		if ended && isMark(line, "begin") {
			return nil, errors.New("a second table begins; give each a file of its own")
		}
		if ended = ended || isMark(line, "end"); ended {
			return dst, nil
		}
		return append(dst, line...), nil
	}
	l.end = func() error {
		if !ended {
			return errors.New("the line that ends its table is missing; the file is cut short")
		}
		return nil
	}
	r, err := l.open(ctx, opts, l.Bytes(), d)
	if err == nil && !opts.Transpose && opts.Expect.Cols == 0 {
		r.Add(matrix.Decision.Remark("samples-as-variables", "%s: the rows are probes and the variables are samples, as GEO stores them; Options.Transpose compares the samples", in.Name))
	}
	return r, err
}

// isMark reports whether a line begins or ends the table of values.
func isMark(line []byte, which string) bool {
	if len(line) == 0 || line[0] != '!' {
		return false
	}
	mark := string(bytes.ToLower(bytes.TrimSpace(line)))
	return mark == "!dataset_table_"+which || mark == "!series_matrix_table_"+which
}
