package format

import (
	"context"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// allGenes is a reader before the genes of a file of counts are picked.
type allGenes struct{ *Reader }

func (a allGenes) Schema() matrix.Schema                          { return a.schema() }
func (a allGenes) Abilities() matrix.Abilities                    { return a.abilities() }
func (a allGenes) Next(ctx context.Context) (matrix.Block, error) { return a.next(ctx) }
func (a allGenes) Locate(row, column int) string                  { return a.stream.Locate(row, column) }
func (a allGenes) Add(remarks ...matrix.Remark)                   { a.remarks.Add(remarks...) }

// shareGenes prepares files of counts to be joined. Samples keep the genes that
// all have. Beside files of another kind they are mere matrices.
func shareGenes(parts []reshape.Part, log *run.Log) error {
	if slices.ContainsFunc(parts, func(p reshape.Part) bool { return !p.Schema().Counts }) {
		for i := range parts {
			parts[i].Reader = reshape.Pick(parts[i].Reader)
		}
		return nil
	}
	unshared, err := reshape.ShareGenes(parts)
	if len(unshared) > 0 {
		log.Add(matrix.Decision.Remark("genes-not-shared", "left out %s that some of the samples lack: %s", run.Counted(len(unshared), "gene"), columns.List(unshared)))
	}
	return err
}

// checkAlone stops at a matrix that Cell Ranger has signed, and whose lists were not found.
func checkAlone(in source.Input, k *kind, opts Options) error {
	first, _ := head(in) // it has been read before
	if k.name != "mtx" || opts.Format != "" || opts.Transpose || !strings.Contains(first, "\n%metadata_json") {
		return nil
	}
	return &matrix.AmbiguityError{
		Saw: in.Name + " is Cell Ranger's, and has a row for each gene, but its barcodes.tsv and features.tsv are not beside it under like names",
		Readings: []matrix.Reading{
			{If: "cells are the observations, without names", Use: "Options.Transpose"}, {If: "genes are", Use: "Options.Format mtx"},
		},
	}
}
