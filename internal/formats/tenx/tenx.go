// Package tenx reads the feature-barcode folders of 10x Genomics' Cell Ranger,
// versions 2 and 3, with a row for each cell.
package tenx

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/market"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// The ends of the three names. Archives such as GEO put a sample's name in front.
var ends = [3][]string{{"matrix.mtx"}, {"features.tsv", "genes.tsv"}, {"barcodes.tsv"}}

// candidates returns the names with one of the ends, each once if it is there both packed and unpacked.
func candidates(names, ends []string) (found []string) {
	for _, name := range names {
		plain := strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
		hasEnd := slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(strings.ToLower(plain), end) })
		if hasEnd && name[0] != '.' && (plain == name || !slices.Contains(names, plain)) {
			found = append(found, name)
		}
	}
	return found
}

// Matches reports whether a folder with these files is meant as one of 10x.
func Matches(names []string) bool {
	return candidates(names, ends[0]) != nil && candidates(names, slices.Concat(ends[1], ends[2])) != nil
}

// Members returns the names that are read.
func Members(names []string) []string { return candidates(names, slices.Concat(ends[:]...)) }

// Siblings returns the names of the three files if a path is the matrix among them, or nil.
func Siblings(path string) (members []string) {
	base := filepath.Base(path)
	if candidates([]string{base}, ends[0]) == nil {
		return nil
	}
	sample := base[:max(0, strings.LastIndex(strings.ToLower(base), ends[0][0]))]
	members = []string{base}
	for _, own := range ends[1:] {
		var found []string
		for _, end := range own {
			for _, packing := range []string{"", ".gz", ".zst"} {
				if _, err := os.Stat(filepath.Join(filepath.Dir(path), sample+end+packing)); err == nil {
					found = append(found, sample+end+packing)
				}
			}
		}
		if found == nil {
			return nil
		}
		members = append(members, found[0])
	}
	return members
}

// Open reads a folder.
func Open(ctx context.Context, folder source.Folder, opts options.Read) (_ source.Reader, err error) {
	dir := folder.Path
	var inputs [3]source.Input
	for i := range inputs {
		switch found := candidates(folder.Names, ends[i]); {
		case len(found) == 0:
			return nil, fmt.Errorf("%s: a 10x folder needs %s, with or without .gz", dir, strings.Join(ends[i], " or "))
		case len(found) > 1:
			return nil, fmt.Errorf("%s: it holds %s; give each sample a folder of its own", dir, columns.List(found))
		default:
			if inputs[i], err = folder.Open(filepath.Join(dir, found[0])); err != nil {
				return nil, err
			}
		}
	}
	counts, remarks, err := market.Read(ctx, inputs[0], opts, market.Use{Exchange: true, PerRow: perGene, PerColumn: perCell})
	if err != nil {
		return nil, err
	}
	table := matrix.TableOf(counts)
	cells, genes := counts.Dims()
	features, barcodes, err := readLists(ctx, inputs[1], inputs[2], opts, counts)
	if err != nil {
		return nil, err
	}
	for i, line := range barcodes {
		barcodes[i], _, _ = strings.Cut(line, "\t")
	}
	table.LabelNames, table.Labels = []string{"barcode"}, [][]string{barcodes}
	var types []string
	table.Names, types = nameFeatures(features)
	held, err := source.Hold(ctx, dir, table)
	if err != nil {
		return nil, err
	}
	held.Add(remarks...)
	held.Add(matrix.Note.Remark("read-as", "%s: read as a 10x folder of %d cells and %d features", dir, cells, genes))
	if kinds := slices.Compact(slices.Sorted(slices.Values(types))); len(kinds) > 1 && len(opts.Columns) == 0 && !wantsOthers(opts.Expect, table.Names, types) {
		if !slices.Contains(kinds, expression) {
			stop := &matrix.AmbiguityError{Saw: dir + ": its features are of several types, which are measured on different scales"}
			for _, kind := range kinds {
				stop.Readings = append(stop.Readings, matrix.Reading{If: fmt.Sprintf("%q is the data", kind), Use: "Options.Columns " + ranges(types, kind)})
			}
			return nil, stop
		}
		opts.Columns = []string{ranges(types, expression)}
		others := slices.DeleteFunc(kinds, func(kind string) bool { return kind == expression })
		held.Add(matrix.Decision.Remark("mixed-features", "%s: only gene expression is analysed, and not %s; Options.Columns 1-%d takes every feature", dir, columns.List(others), genes))
	}
	return reshape.Select(dir, held, opts)
}

const expression = "Gene Expression"

// wantsOthers reports whether a model was fitted to features that are not genes.
func wantsOthers(model matrix.Contract, names, types []string) bool {
	index := columns.NewIndex(model.Names)
	for j, name := range names {
		if types[j] != expression && slices.ContainsFunc(index.Find(name), func(at int) bool { return model.Names[at] == name }) {
			return true
		}
	}
	return model.Names == nil && model.Cols == len(names)
}

// ranges returns the positions of the features of one type, as Options.Columns takes them.
func ranges(types []string, kind string) string {
	var runs []string
	for from, to := 0, 0; from < len(types); from = to {
		for to < len(types) && types[to] == types[from] {
			to++
		}
		if types[from] == kind {
			runs = append(runs, fmt.Sprintf("%d-%d", from+1, to))
		}
	}
	return strings.Join(runs, ",")
}

// readLists returns the lines that describe the genes and the cells, if they fit beside the counts.
func readLists(ctx context.Context, ofGenes, ofCells source.Input, opts options.Read, counts matrix.Matrix) (features, barcodes []string, err error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	cells, genes := counts.Dims()
	if err = run.Take(ctx, "reading "+ofCells.Name, dataset.Bytes(counts)+perGene*float64(genes)+perCell*float64(cells)); err == nil {
		features, err = readList(ctx, ofGenes, opts, genes, "rows")
	}
	if err == nil {
		barcodes, err = readList(ctx, ofCells, opts, cells, "columns")
	}
	return features, barcodes, err
}

// The bytes that are set aside for a line. One that is longer is drawn when it comes.
const (
	usualLine = 32
	perCell   = 16 + usualLine
	perGene   = perCell + 100 // with a name, a type and a place in a map
)

// readList returns the lines of a file that must have one for each row or column of the matrix.
func readList(ctx context.Context, in source.Input, opts options.Read, count int, side string) ([]string, error) {
	in, err := in.Text(opts.Encoding)
	if err != nil {
		return nil, err
	}
	lines := make([]string, 0, count+1)
	scanner := bufio.NewScanner(in.Reader)
	for number := 1; scanner.Scan(); number++ {
		if err := source.CheckText(scanner.Bytes()); err != nil {
			return nil, in.LineError(number, err)
		}
		if line := scanner.Text(); strings.TrimSpace(line) != "" {
			if len(line) > usualLine {
				err = run.Take(ctx, "reading "+in.Name, float64(len(line)-usualLine))
			}
			lines = append(lines, line)
		}
		if err != nil {
			return nil, err
		}
		if len(lines) > count {
			return nil, in.Errorf("it has more lines than the matrix has %s (%d); it may have a header line, or belong to another matrix", side, count)
		}
	}
	if err := scanner.Err(); err != nil {
		return nil, in.Errorf("%w", err)
	}
	if len(lines) < count {
		return nil, in.Errorf("it has %d lines, but the matrix has %d %s; it may belong to another matrix", len(lines), count, side)
	}
	return lines, nil
}

// nameFeatures takes lines of ID, symbol and type. It returns the symbols, with
// -1, -2 and so on after those that came before, and the types.
func nameFeatures(lines []string) (names, types []string) {
	seen := map[string]int{}
	for _, line := range lines {
		fields := strings.Split(line, "\t")
		symbol := fields[min(1, len(fields)-1)]
		name := symbol
		for seen[name] > 0 {
			name = fmt.Sprintf("%s-%d", symbol, seen[symbol])
			seen[symbol]++
		}
		seen[name]++
		names = append(names, name)
		types = append(types, append(fields, "", "")[2])
	}
	return names, types
}
