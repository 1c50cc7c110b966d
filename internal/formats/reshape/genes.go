package reshape

import (
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// A file of counts has its genes picked last of all, after it is joined to others,
// so that a fit can still reach the rest. Until then Schema.Chosen says which they are.

// Variables returns the columns of a schema that the options leave as variables.
func Variables(name string, from matrix.Schema, opts options.Read) ([]int, error) {
	v, err := choosing(name, from, opts)
	return v.columns, err
}

func choosing(name string, from matrix.Schema, opts options.Read) (*view, error) {
	v := &view{schema: from, weight: -1}
	v.markMissing(opts.NA)
	opts.Expect = labelsAmong(from, opts.Expect)
	if err := v.choose(from, opts); err != nil {
		return v, fmt.Errorf("%s: %w", name, err)
	}
	return v, nil
}

// SelectAmong is [Select] for a file of counts. The rows have all the kept
// columns, which rise, and the schema's Chosen are those that Select would leave.
func SelectAmong(name string, r source.Reader, opts options.Read, kept []int) (source.Reader, error) {
	from := r.Schema()
	v, err := choosing(name, from, opts)
	if err != nil {
		return nil, err
	}
	if v.schema.Chosen = v.columns; !narrow(&v.schema, from.Names, kept) {
		return nil, fmt.Errorf("%s: none of the chosen columns is of the chosen type of feature and genome", name)
	}
	if len(kept) == from.Cols && v.missing == nil && v.ids == nil && v.weight < 0 && len(v.labels) == len(from.LabelNames) {
		return described{r, v.schema}, nil
	}
	v.Reader, v.columns = r, kept
	return v.ready(), nil
}

// narrow gives a schema some of the columns that have the names, and reports
// whether any that was chosen is among them.
func narrow(s *matrix.Schema, names []string, kept []int) bool {
	places, chosen := columns.Invert(kept, len(names)), s.Chosen
	s.Cols, s.Names, s.Chosen = len(kept), columns.Pick(names, kept), nil
	if chosen == nil {
		return len(kept) > 0
	}
	chosen = slices.DeleteFunc(columns.Pick(places, chosen), func(place int) bool { return place < 0 })
	if len(chosen) < len(kept) {
		s.Chosen = chosen
	}
	return len(chosen) > 0
}

// described is a reader whose schema says more of the same rows.
type described struct {
	source.Reader
	schema matrix.Schema
}

func (d described) Schema() matrix.Schema { return d.schema }

func some(r source.Reader, schema matrix.Schema, kept []int) source.Reader {
	return (&view{Reader: r, schema: schema, columns: kept, labels: columns.Count(len(schema.LabelNames)), weight: -1}).ready()
}

// Pick returns the reader of the genes that a schema says are chosen.
func Pick(r source.Reader) source.Reader {
	s := r.Schema()
	chosen := s.Chosen
	if chosen == nil {
		return r
	}
	s.Cols, s.Names, s.Chosen, s.Picked = len(chosen), columns.Pick(s.Names, chosen), nil, true
	return some(r, s, chosen)
}

// numberAlike gives the genes that share a symbol the same names in every part.
// They are those of the first part that has IDs.
func numberAlike(parts []Part) error {
	lead := parts[max(0, slices.IndexFunc(parts, func(p Part) bool { return p.Schema().Genes != nil && len(p.Schema().Genes.IDs) > 0 }))]
	want := lead.Schema()
	needed := Pick(lead.Reader).Schema().Names
	for i, part := range parts {
		s := part.Schema()
		names, err := columns.RenameGenes(columns.GeneList{Names: want.Names, Genes: want.Genes}, columns.GeneList{Names: s.Names, Genes: s.Genes}, needed)
		if err != nil {
			return fmt.Errorf("%s and %s: %w", lead.Name, part.Name, err)
		}
		s.Names, s.Genes = names, want.Genes
		parts[i].Reader = described{part.Reader, s}
	}
	return nil
}

// ShareGenes narrows files of counts to the genes that all have, and returns
// the others. Files that have less than half of the shortest list in common are refused.
func ShareGenes(parts []Part) (unshared []string, err error) {
	if err := numberAlike(parts); err != nil {
		return nil, err
	}
	first := parts[0].Schema().Names
	if !slices.ContainsFunc(parts, func(p Part) bool { return !slices.Equal(p.Schema().Names, first) }) {
		return nil, nil
	}
	var all []string
	holders, fewest := map[string]int{}, len(first)
	for i, part := range parts {
		shared, names := 0, part.Schema().Names
		for _, name := range names {
			if holders[name]++; holders[name] == 1 {
				all = append(all, name)
			}
			if holders[name] == i+1 {
				shared++
			}
		}
		if fewest = min(fewest, len(names)); 2*shared < fewest {
			return nil, fmt.Errorf("%s has only %s of its %s genes in common with the samples before it, as if it were of another genome or named its genes otherwise; analyse it apart", part.Name, run.Grouped(shared), run.Grouped(len(names)))
		}
	}
	lacking := func(name string) bool { return holders[name] < len(parts) }
	for i, part := range parts {
		s := part.Schema()
		kept := slices.DeleteFunc(columns.Count(s.Cols), func(j int) bool { return lacking(s.Names[j]) })
		if len(kept) == s.Cols {
			continue
		}
		if !narrow(&s, s.Names, kept) {
			return nil, fmt.Errorf("%s: none of the chosen genes is in every sample", part.Name)
		}
		parts[i].Reader = some(part.Reader, s, kept)
	}
	return slices.DeleteFunc(all, func(name string) bool { return !lacking(name) }), nil
}
