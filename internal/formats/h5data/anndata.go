package h5data

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/counts"
	"github.com/eckart-go/eckart/internal/formats/hdf5"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// isAnnData reports whether a group has the tables of cells and genes, which an array of numbers is not.
func isAnnData(o *hdf5.Object) bool {
	isTable := func(name string) bool {
		table, err := o.Get(name)
		if err != nil {
			return !errors.Is(err, hdf5.ErrNotFound) // so that damage is reported
		}
		index, err := table.Text("_index")
		return err != nil || index != "" || table.Data != nil && table.Data.Type.Class == hdf5.Compound
	}
	return o.IsGroup() && isTable("obs") && isTable("var")
}

// layer is one of an object's matrices.
type layer struct{ name, matrix, genes string }

const mainLayer = "X"

// layers lists an object's matrices, by the names that Options.Layer takes.
func (f *file) layers(top *hdf5.Object) (all []layer, err error) {
	if x, err := top.Get(mainLayer); !errors.Is(err, hdf5.ErrNotFound) && (err != nil || !isNone(x)) {
		all = append(all, layer{mainLayer, mainLayer, "var"})
	}
	names, err := f.members(top, "layers")
	for _, name := range names {
		l := layer{name, "layers/" + name, "var"}
		if name == mainLayer {
			l.name = l.matrix
		}
		all = append(all, l)
	}
	for _, raw := range []string{"raw/", "raw."} {
		if name := "raw"; top.Has(raw + mainLayer) {
			if slices.Contains(names, name) {
				name = "raw.X"
			}
			all = append(all, layer{name, raw + mainLayer, raw + "var"})
		}
	}
	return all, err
}

// isNone reports whether an object is a scalar or an empty list, which may stand for an absent matrix.
func isNone(o *hdf5.Object) bool {
	return o.Data != nil && (len(o.Data.Shape) == 0 || slices.Equal(o.Data.Shape, []int{0}))
}

// members returns the names in a group that may be absent.
func (f *file) members(top *hdf5.Object, path string) ([]string, error) {
	group, err := top.Get(path)
	if errors.Is(err, hdf5.ErrNotFound) || err == nil && !group.IsGroup() {
		return nil, nil
	} else if err != nil {
		return nil, f.fail(err)
	}
	names, err := group.Names()
	return names, f.fail(err)
}

func (f *file) openAnnData(top *hdf5.Object) (source.Reader, error) {
	all, err := f.layers(top)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, l := range all {
		names = append(names, l.name)
	}
	found := columns.NewIndex(names).Find(cmp.Or(f.opts.Layer, mainLayer))
	switch {
	case all == nil || f.opts.Layer == "" && all[0].matrix != mainLayer:
		return nil, f.withoutX(top, names)
	case found == nil:
		return nil, f.in.Errorf("Options.Layer: it has no layer %q, but only %s", f.opts.Layer, columns.List(names))
	}
	chosen := all[found[0]]
	o, err := top.Get(chosen.matrix)
	if err != nil {
		return nil, f.fail(err)
	}
	v, err := f.matrixAt(o)
	if err != nil {
		return nil, err
	}
	remarks, err := f.labelCells(top, &v)
	if err != nil {
		return nil, err
	}
	cells := counts.File{Name: f.in.Name, Kind: "AnnData", Sample: f.in.Sample, Schema: v.schema, Rows: v.Rows}
	if cells.Features, err = f.genes(top, chosen.genes, v.schema.Cols); err != nil {
		return nil, err
	}
	r, err := counts.Open(f.ctx, cells, f.opts)
	if err != nil {
		return nil, err
	}
	if r.Add(remarks...); len(all) > 1 && f.opts.Layer == "" {
		r.Add(matrix.Note.Remark("layer-chosen", "%s: its X is read; Options.Layer chooses %s", f.in.Name, columns.List(names[1:])))
	}
	return r, nil
}

// withoutX says what an object has in place of its main matrix.
func (f *file) withoutX(top *hdf5.Object, layers []string) error {
	stop := &matrix.AmbiguityError{Saw: f.in.Name + " has no X, the matrix of cells by genes", Readings: source.Offer("Layer", layers...)}
	var arrays []string
	for _, group := range []string{"mod", "obsm"} { // the modalities of MuData, and embeddings
		names, err := f.members(top, group)
		if err != nil {
			return err
		}
		for _, name := range names {
			if o, err := top.Get(group + "/" + name); err == nil && (isAnnData(o) || o.Data != nil && isMatrix(o.Data)) {
				arrays = append(arrays, o.Path[1:])
			}
		}
	}
	if stop.Readings = append(stop.Readings, source.Offer("Array", arrays...)...); stop.Readings == nil {
		return fmt.Errorf("%s, and no layer either, only annotations; save it again with the counts in adata.X", stop.Saw)
	}
	return stop
}

// labelCells gives a matrix the columns of obs as its labels.
func (f *file) labelCells(top *hdf5.Object, v *values) (remarks []matrix.Remark, err error) {
	obs, err := f.frame(top, "obs")
	if err != nil {
		return nil, err
	}
	var all []column
	var unread []string
	for i, name := range obs.names {
		switch c, err := obs.column(name, v.schema.Rows); {
		case i > 0 && errors.Is(err, errNoColumn):
			unread = append(unread, name)
		case err != nil:
			return nil, err
		default:
			all, v.schema.LabelNames = append(all, c), append(v.schema.LabelNames, name)
		}
	}
	if names := v.schema.LabelNames; slices.Contains([]string{"_index", "index"}, names[0]) && !slices.Contains(names, barcode) {
		names[0] = barcode
	}
	if v.Labels = together(all...); unread != nil {
		remarks = append(remarks, source.ReadAs(fmt.Sprintf("%s: left out these columns of obs, which are not text, numbers or categories: %s", f.in.Name, columns.List(unread)), true))
	}
	return remarks, nil
}

// barcode is the name of the label that names the cells, unless the file has one for it.
const barcode = "barcode"

// genes reads a table of so many genes. Its other columns are those that scanpy makes of
// Cell Ranger's, or else CELLxGENE's, whose index holds the IDs and not the symbols.
func (f *file) genes(top *hdf5.Object, path string, count int) (g counts.Features, err error) {
	table, err := f.frame(top, path)
	if err == nil {
		err = run.Take(f.ctx, "reading "+f.in.Name, counts.FeatureBytes*float64(count))
	}
	for i, list := range []*[]string{&g.Names, &g.Types, &g.Genomes} {
		if err == nil {
			*list, err = table.whole([]string{table.names[0], "feature_types", "genome"}[i], count)
		}
	}
	for _, name := range []string{"gene_ids", "gene_id", "feature_id", "ensembl_id"} {
		if err == nil && g.IDs == nil {
			g.IDs, err = table.whole(name, count)
		}
	}
	if err != nil || !slices.ContainsFunc(g.Names, columns.IsEnsemblID) {
		return g, err
	}
	symbols, err := table.whole("feature_name", count)
	for j, symbol := range symbols {
		symbols[j] = cmp.Or(symbol, g.Names[j])
	}
	// An index of symbols has IDs too, for the genes that have none, but those are the same in both lists.
	if slices.ContainsFunc(columns.Count(len(symbols)), func(j int) bool { return columns.IsEnsemblID(g.Names[j]) && !strings.Contains(symbols[j], g.Names[j]) }) {
		g.Names, g.IDs = symbols, g.Names
	}
	return g, err
}
