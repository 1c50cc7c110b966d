package h5data

import (
	"errors"

	"github.com/eckart-go/eckart/internal/formats/counts"
	"github.com/eckart-go/eckart/internal/formats/hdf5"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// genomes returns the groups in which Cell Ranger 2 keeps a matrix for each genome.
func (f *file) genomes() (genomes []string, err error) {
	names, err := f.root.Names()
	for _, name := range names {
		if o, err := f.root.Get(name); err == nil && o.IsGroup() && o.Has("gene_names") && o.Has("barcodes") && o.Has("indptr") {
			genomes = append(genomes, name)
		}
	}
	return genomes, f.fail(err)
}

func (f *file) openGenome(genomes []string) (source.Reader, error) {
	genome, err := counts.ChooseGenome(f.in.Name, genomes, f.opts.Genome)
	if err != nil {
		return nil, err
	}
	f.opts.Genome = ""
	return f.openCellRanger(genome)
}

// openCellRanger reads a matrix of features by barcodes. It is stored by columns, which are our rows.
func (f *file) openCellRanger(path string) (source.Reader, error) {
	if err := f.refuse("a file of Cell Ranger's", "Layer"); err != nil {
		return nil, err
	}
	group, err := f.root.Get(path)
	if err != nil {
		return nil, f.fail(err)
	}
	sides, err := f.vector(group, "shape")
	if err != nil {
		return nil, err
	}
	features, barcodes, err := f.shape(group, sides)
	if err != nil {
		return nil, err
	}
	entries, err := f.compressed(group, barcodes, features)
	if err != nil {
		return nil, err
	}
	v, err := entries.values(false)
	if err != nil {
		return nil, err
	}
	names, err := f.list(group, "barcodes", barcodes)
	if err != nil {
		return nil, err
	}
	v.schema.LabelNames, v.Labels = []string{barcode}, together(names)
	cells := counts.File{
		Name: f.in.Name, Kind: "a Cell Ranger matrix", Sample: f.in.Sample, Schema: v.schema, Rows: v.Rows, Droplets: true, Offsets: entries.offsets,
	}
	if cells.Features, err = f.features(group, features); err != nil {
		return nil, err
	}
	return counts.Open(f.ctx, cells, f.opts)
}

// list returns a member of a group that has an entry for each of so many features or barcodes.
func (f *file) list(group *hdf5.Object, name string, count int) (column, error) {
	a, err := f.vector(group, name)
	if err != nil {
		return column{}, err
	}
	c, err := f.plainColumn(a)
	if errors.Is(err, errNoColumn) || c.rows != count {
		err = f.damaged(a.Path, "it is not a list of %d names", count)
	}
	return c, err
}

func (f *file) features(group *hdf5.Object, count int) (g counts.Features, err error) {
	if err := run.Take(f.ctx, "reading "+f.in.Name, counts.FeatureBytes*float64(count)); err != nil {
		return g, err
	}
	paths := []string{"features/name", "features/feature_type", "features/genome", "features/id"}
	if group.Has("gene_names") {
		paths = []string{"gene_names", "", "", "genes"}
	}
	for i, path := range paths {
		if path == "" || i > 0 && !group.Has(path) {
			continue
		}
		c, err := f.list(group, path, count)
		if err == nil {
			*[]*[]string{&g.Names, &g.Types, &g.Genomes, &g.IDs}[i], err = f.all(c)
		}
		if err != nil {
			return g, err
		}
	}
	return g, nil
}
