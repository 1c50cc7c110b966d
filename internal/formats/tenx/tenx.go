// Package tenx reads the feature-barcode folders of 10x Genomics' Cell Ranger,
// versions 2 and 3, with a row for each cell.
package tenx

import (
	"bufio"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/market"
	"github.com/eckart-go/eckart/internal/formats/source"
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
	counts, remarks, err := market.Read(ctx, inputs[0], opts, true)
	if err != nil {
		return nil, err
	}
	table := matrix.TableOf(counts)
	cells, genes := counts.Dims()
	features, err := readList(inputs[1], opts, genes, "rows")
	if err != nil {
		return nil, err
	}
	barcodes, err := readList(inputs[2], opts, cells, "columns")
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
	held.Add(remarks...)
	held.Add(matrix.Note.Remark("read-as", "%s: read as a 10x folder of %d cells and %d genes", dir, cells, genes))
	if len(types) > 1 {
		held.Add(matrix.Warning.Remark("mixed-features", "%s: its features are of several types (%s), and all are read; Options.Columns chooses some", dir, columns.List(types)))
	}
	return held, err
}

// readList returns the lines of a file that must have one for each row or column of the matrix.
func readList(in source.Input, opts options.Read, count int, side string) ([]string, error) {
	in, err := in.Text(opts.Encoding)
	if err != nil {
		return nil, err
	}
	var lines []string
	scanner := bufio.NewScanner(in.Reader)
	for number := 1; scanner.Scan(); number++ {
		if err := source.CheckText(scanner.Bytes()); err != nil {
			return nil, in.LineError(number, err)
		}
		if line := scanner.Text(); strings.TrimSpace(line) != "" {
			lines = append(lines, line)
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
// -1, -2 and so on after those that came before, and where each type begins.
func nameFeatures(lines []string) (names, types []string) {
	seen := map[string]int{}
	lastType := ""
	for i, line := range lines {
		fields := strings.Split(line, "\t")
		symbol := fields[min(1, len(fields)-1)]
		name := symbol
		for seen[name] > 0 {
			name = fmt.Sprintf("%s-%d", symbol, seen[symbol])
			seen[symbol]++
		}
		seen[name]++
		names = append(names, name)
		if len(fields) > 2 && fields[2] != lastType {
			lastType = fields[2]
			types = append(types, fmt.Sprintf("%s from %d", lastType, i+1))
		}
	}
	return names, types
}
