package jsonl

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/declared"
	"github.com/eckart-go/eckart/matrix"
)

// firstGood waits for the line that a live stream is planned by: the first that is whole
// JSON and, if it has lists, has one as long as the model's rows. It returns nil if the
// input is not one row to a line.
func firstGood(ctx context.Context, head *chunk.Head, opts options.Read) ([]byte, error) {
	const mostBad = 32
	misfits := 0
	for at, bad := 0, 0; bad < mostBad; {
		line, err := head.LineAt(ctx, at)
		if len(line) == 0 || at == 0 && wholeDocument().Match(line[:min(len(line), 80)]) {
			return nil, err
		}
		if at += len(line); len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := head.Check(ctx, float64(fieldBytes*bytes.Count(line, []byte{':'}))); err != nil {
			return nil, err
		}
		var p plan
		if _, err := p.survey(line, func([]byte) error { return nil }); err != nil || len(p.fields) == 0 {
			bad++
			continue
		}
		fits := slices.ContainsFunc(p.fields, func(f field) bool { return f.length == opts.Expect.Cols })
		named := p.hasAny(opts.Expect.Names)
		if declared.BeginsFrame(line) && !fits && !named && (opts.Expect.Names != nil || len(p.fields) != opts.Expect.Cols) {
			return nil, nil
		}
		// Two lines that do not fit are taken at their word, and the model then refuses them.
		if misfits++; fits || named || misfits == 2 || opts.Expect.Names == nil && len(p.fields) >= opts.Expect.Cols {
			return line, nil
		}
	}
	return nil, nil
}

func (p *plan) hasAny(names []string) bool {
	wanted := columns.NewIndex(names)
	return slices.ContainsFunc(p.fields, func(f field) bool { return wanted.Loose(f.name) != nil })
}

// expect adds the variables of a model that the first line of a live stream leaves out.
func (p *plan) expect(c matrix.Contract) {
	if !p.hasAny(c.Names) {
		return
	}
	have := make([]string, len(p.fields))
	for i, f := range p.fields {
		have[i] = f.name
	}
	places, _ := columns.Pair(c.Names, have, false)
	for _, name := range columns.Unpaired(c.Names, places) {
		p.index[name], p.fields = len(p.fields), append(p.fields, field{name: name, numbers: 1})
	}
}

// giveUp leaves the row at hand with a problem, no values, and the labels that were read before it.
func (r *row) giveUp(problem error) {
	for j := range r.numbers {
		r.numbers[j] = math.NaN()
	}
	for _, text := range r.texts {
		r.batch.labels.Add(bytes.ToValidUTF8(text, []byte("\ufffd")))
	}
	if r.plan.weighted {
		r.batch.weights = append(r.batch.weights, 1)
	}
	r.batch.problems.Set(len(r.batch.rowLines), problem.Error())
}
