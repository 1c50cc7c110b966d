// Package tenx reads the feature-barcode folders of 10x Genomics' Cell Ranger,
// versions 2 and later, with a row for each cell.
package tenx

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/counts"
	"github.com/eckart-go/eckart/internal/formats/market"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

// Open reads a folder whose names are those of one sample.
func Open(ctx context.Context, folder source.Folder, opts options.Read) (source.Reader, error) {
	inputs, err := openAll(folder)
	if err != nil {
		return nil, err
	}
	index, schema, remarks, err := market.Rows(ctx, inputs[ofCounts], opts, true)
	if err != nil {
		return nil, err
	}
	f := counts.File{Name: folder.Name, Kind: "a 10x folder", Sample: folder.Sample, Schema: schema, Droplets: true}
	if f.Features, err = readFeatures(ctx, inputs[ofFeatures], opts, schema.Cols); err != nil {
		return nil, err
	}
	barcodes := dataset.NewLabels(ctx, 1)
	err = eachLine(inputs[ofBarcodes], opts, index.Len(), "columns", func(line string) error {
		barcode, _ := cutField(line)
		return barcodes.Add(barcode)
	})
	if err == nil {
		err = barcodes.Finish()
	}
	if err != nil {
		return nil, err
	}
	f.Rows, f.Schema.LabelNames = source.Rows{Index: index, Labels: barcodes.Read}, []string{"barcode"}
	r, err := counts.Open(ctx, f, opts)
	if err == nil {
		r.Add(remarks...)
	}
	return r, err
}

func openAll(folder source.Folder) (inputs [3]source.Input, err error) {
	for which := range inputs {
		switch found := candidates(folder.Names, which); {
		case len(found) == 0 && which == ofCounts:
			return inputs, fmt.Errorf("%s: a 10x folder needs matrix.mtx, with or without .gz", folder.Name)
		case len(found) == 0:
			sample, _ := prefix(candidates(folder.Names, ofCounts)[0], ofCounts)
			return inputs, fmt.Errorf("%s: a 10x matrix needs %s%s beside it, with or without .gz; Options.Format mtx reads the matrix alone, with genes as rows",
				folder.Name, sample, strings.Join(ends[which], " or "+sample))
		case len(found) > 1:
			return inputs, fmt.Errorf("%s: it is not clear which of %s goes with the matrix; move the others away", folder.Name, columns.List(found))
		default:
			if inputs[which], err = folder.Open(filepath.Join(folder.Path, found[0])); err != nil {
				return inputs, err
			}
		}
	}
	return inputs, nil
}

// readFeatures takes lines of ID, symbol and type.
func readFeatures(ctx context.Context, in source.Input, opts options.Read, count int) (f counts.Features, err error) {
	if err := run.Take(ctx, "reading "+in.Name, counts.FeatureBytes*float64(count)); err != nil {
		return f, err
	}
	err = eachLine(in, opts, count, "rows", func(line string) error {
		id, rest := cutField(line)
		if rest == "" && strings.Contains(id, counts.Expression) {
			return in.Errorf("%.60q has no tabs between a feature's ID, name and type; save the file with tabs", line)
		}
		symbol, rest := cutField(rest)
		kind, _ := cutField(rest)
		f.Names, f.Types, f.Genomes = append(f.Names, cmp.Or(symbol, id)), append(f.Types, kind), append(f.Genomes, genomeOf(id))
		if symbol == "" {
			id = "" // it serves as the name
		}
		f.IDs = append(f.IDs, id)
		const usualLine = 64
		if len(line) <= usualLine {
			return nil
		}
		return run.Take(ctx, "reading "+in.Name, float64(len(line)-usualLine))
	})
	return f, err
}

// cutField returns a line's first field, without the quotes that R puts around it, and the others.
func cutField(line string) (field, rest string) {
	field, rest, _ = strings.Cut(line, "\t")
	if field = strings.TrimSpace(field); len(field) > 1 && field[0] == '"' && field[len(field)-1] == '"' {
		field = field[1 : len(field)-1]
	}
	return field, rest
}

// genomeOf returns what stands before an Ensembl ID in a reference of several
// genomes, as in "mm10___ENSMUSG00000051951".
func genomeOf(id string) string {
	if genome, _, ok := strings.Cut(id, "_ENS"); ok {
		return strings.TrimRight(genome, "_")
	}
	return ""
}

// eachLine goes through a file that must have a line for each row or column of the matrix.
func eachLine(in source.Input, opts options.Read, count int, side string, use func(line string) error) error {
	in, err := in.Text(opts.Encoding)
	if err != nil {
		return err
	}
	lines, scanner := 0, bufio.NewScanner(in.Reader)
	for number := 1; scanner.Scan(); number++ {
		if err := source.CheckText(scanner.Bytes()); err != nil {
			return in.LineError(number, err)
		}
		line := scanner.Text()
		if strings.TrimSpace(line) == "" {
			continue
		}
		if lines++; lines > count {
			return in.Errorf("it has more lines than the matrix has %s (%d); it may have a header line, or belong to another matrix", side, count)
		}
		if err := use(line); err != nil {
			return err
		}
	}
	if err := scanner.Err(); err != nil {
		return in.Errorf("%w", err)
	}
	if lines < count {
		return in.Errorf("it has %d lines, but the matrix has %d %s; it may belong to another matrix", lines, count, side)
	}
	return nil
}
