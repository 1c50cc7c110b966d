package counts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Features describes the columns. Types, Genomes and IDs are nil if the file does not say.
type Features struct {
	Names, Types, Genomes, IDs []string
}

// FeatureBytes is about what a feature takes while a file is opened: its name,
// ID, type and genome, and its places in the maps that find it.
const FeatureBytes = 350

// Expression is the type of feature that is read by default.
const Expression = "Gene Expression"

const (
	everyType = "all"
	noType    = "untyped"
)

// uniqueNames returns the names, with -1, -2 and so on after those that came before.
func (f *File) uniqueNames(log *run.Log) []string {
	names, seen := make([]string, len(f.Names)), make(map[string]int, len(f.Names))
	var renamed []string
	for j, symbol := range f.Names {
		name := symbol
		for seen[name] > 0 {
			name = fmt.Sprintf("%s-%d", symbol, seen[symbol])
			seen[symbol]++
		}
		seen[name]++
		if names[j] = name; name != symbol {
			renamed = append(renamed, name)
		}
	}
	if renamed != nil {
		log.Add(matrix.Note.Remark("names-numbered", "%s: features that repeat a name are numbered: %s", f.Name, columns.List(renamed)))
	}
	return names
}

// genes returns what tells apart the features that the schema has named.
func (f *File) genes() *matrix.Genes {
	g := &matrix.Genes{IDs: make(map[string]string, len(f.IDs)), Repeated: map[string]int{}}
	for j, name := range f.Schema.Names {
		if symbol := f.Names[j]; name != symbol {
			g.Repeated[symbol] = max(1, g.Repeated[symbol]) + 1
		}
		if f.IDs != nil && f.IDs[j] != "" {
			g.IDs[name] = f.IDs[j]
		}
	}
	return g
}

// byName returns the values of an option for columns, with the name of each feature in place of its ID.
func (f *File) byName(specs []string) (named []string) {
	names, ids := columns.NewIndex(f.Schema.Names), columns.NewIndex(f.IDs)
	for _, spec := range specs {
		parts := strings.Split(spec, ",")
		for i, part := range parts {
			// An ID that is a number could be taken for a position.
			if found := ids.Exact(part); len(found) == 1 && names.Exact(part) == nil && strings.Trim(part, "0123456789") != "" {
				parts[i] = f.Schema.Names[found[0]]
			}
		}
		named = append(named, strings.Join(parts, ","))
	}
	return named
}

// keep returns the features that a cell's total is over: those of one genome, if
// one is named, and of the types that are meant. chosen are those that the options
// for columns leave.
func (f *File) keep(chosen []int, opts options.Read, log *run.Log) ([]int, error) {
	f.settleTypes()
	types, err := f.chooseTypes(chosen, opts, log)
	if err != nil {
		return nil, err
	}
	genome := f.genomeOf(opts.Expect.Names)
	if opts.Genome != "" {
		known := slices.DeleteFunc(distinct(f.Genomes), func(name string) bool { return name == "" })
		if genome, err = ChooseGenome(f.Name, known, opts.Genome); err != nil {
			return nil, err
		}
	}
	var kept []int
	for j, kind := range f.Types {
		// An antibody belongs to no genome.
		if _, ok := slices.BinarySearch(types, kind); ok && (genome == "" || f.Genomes[j] == genome || f.Genomes[j] == "") {
			kept = append(kept, j)
		}
	}
	return kept, nil
}

// genomeOf returns the genome that all of a model's genes are of, or "".
func (f *File) genomeOf(model []string) (genome string) {
	index := columns.NewIndex(model)
	for j, own := range f.Genomes {
		if own == "" || own == genome || index.Exact(f.Schema.Names[j]) == nil {
			continue
		}
		if genome != "" {
			return ""
		}
		genome = own
	}
	return genome
}

// settleTypes gives every feature a type, and gene expression one spelling.
func (f *File) settleTypes() {
	if !slices.ContainsFunc(f.Types, func(kind string) bool { return kind != "" }) {
		f.Types = slices.Repeat([]string{Expression}, len(f.Names))
	}
	for j, kind := range f.Types {
		switch {
		case kind == "":
			f.Types[j] = noType
		case kind != Expression && strings.EqualFold(strings.Join(strings.Fields(kind), " "), Expression):
			f.Types[j] = Expression
		}
	}
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// chooseTypes returns, in order, the types that the options name, or else those
// of the features that they or a model name, or else gene expression.
func (f *File) chooseTypes(chosen []int, opts options.Read, log *run.Log) ([]string, error) {
	all, model := distinct(f.Types), opts.Expect
	switch {
	case len(opts.FeatureType) > 0:
		return f.findTypes(all, opts.FeatureType)
	case len(all) == 1 || model.Names == nil && model.Cols == len(f.Names):
		return all, nil
	case len(opts.Columns) > 0:
		return distinct(columns.Pick(f.Types, chosen)), nil
	}
	if known := f.typesOf(model.Names, all); len(known) > 0 {
		return known, nil
	}
	if !slices.Contains(all, Expression) {
		return nil, &matrix.AmbiguityError{Saw: f.Name + ": its features are of several types, which are measured on different scales", Readings: source.Offer("FeatureType", all...)}
	}
	others := slices.DeleteFunc(all, func(kind string) bool { return kind == Expression })
	log.Add(matrix.Decision.Remark("mixed-features", "%s: only gene expression is analysed, and not %s; Options.FeatureType chooses another type, or all", f.Name, columns.List(others)))
	return []string{Expression}, nil
}

// typesOf returns those of the types that a model was fitted to. If some of its
// names are absent, a few that match antibodies are genes of the same names.
func (f *File) typesOf(model, all []string) []string {
	index, named, count, found := columns.NewIndex(model), map[string]int{}, map[string]int{}, 0
	for j, name := range f.Schema.Names {
		if count[f.Types[j]]++; index.Exact(name) != nil {
			named[f.Types[j]]++
			found++
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(kind string) bool {
		return named[kind] == 0 || found < len(model) && kind != Expression && 2*named[kind] <= count[kind]
	})
}

func (f *File) findTypes(all, wanted []string) (types []string, err error) {
	index := columns.NewIndex(all)
	for _, name := range wanted {
		found := index.Find(name)
		switch {
		case found != nil:
			types = append(types, columns.Pick(all, found)...)
		case strings.EqualFold(name, everyType):
			return all, nil
		default:
			return nil, fmt.Errorf("%s: Options.FeatureType: it has no features of the type %q, but only %s", f.Name, name, columns.List(all))
		}
	}
	return distinct(types), nil
}

// ChooseGenome returns the one of an input's genomes that is wanted, or its only one.
func ChooseGenome(name string, genomes []string, wanted string) (string, error) {
	switch found := columns.NewIndex(genomes).Find(wanted); {
	case len(genomes) == 0:
		return "", fmt.Errorf("%s does not say which genome a gene is of; leave out Options.Genome", name)
	case found != nil:
		return genomes[found[0]], nil
	case wanted != "":
		return "", fmt.Errorf("%s: Options.Genome: it has no genome %q, but only %s", name, wanted, columns.List(genomes))
	case len(genomes) == 1:
		return genomes[0], nil
	}
	return "", &matrix.AmbiguityError{Saw: name + " holds a matrix for each of several genomes", Readings: source.Offer("Genome", genomes...)}
}
