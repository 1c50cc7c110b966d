package fitted

import (
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Whole is [steps.Whole] for the steps of a contract.
func Whole(c matrix.Contract, stream matrix.Stream) matrix.Stream {
	if !c.Counts {
		return stream
	}
	return steps.Whole(steps.Named(c.Steps), stream)
}

// NumberLike returns the names of some columns, with the genes that share a
// symbol numbered as in a contract.
func NumberLike(c matrix.Contract, names []string, genes *matrix.Genes) ([]string, error) {
	if c.Genes == nil && genes == nil {
		return names, nil
	}
	_, needed := c.Variables()
	return columns.RenameGenes(columns.GeneList{Names: c.Names, Genes: c.Genes}, columns.GeneList{Names: names, Genes: genes}, needed)
}

// genes binds counts whose genes are not all the model's.
type genes struct {
	others []bool // the file's genes that count towards the totals alone, or nil
	absent []int  // the variables that the file lacks
	zeros  bool   // it lacks some of the columns
}

// matchGenes is matchColumns for counts that have names.
func (b *Binding) matchGenes(c matrix.Contract, schema matrix.Schema) ([]int, error) {
	// The symbols of two species may differ by case alone.
	from, err := columns.Pair(c.Names, schema.Names, schema.Counts)
	if err != nil {
		return nil, err
	}
	count, names := c.Variables()
	b.genes = &genes{zeros: slices.Contains(from, -1)}
	for v := range count {
		if from[c.Column(v)] < 0 {
			b.genes.absent = append(b.genes.absent, v)
		}
	}
	absent, totals := b.genes.absent, steps.WholeRows(steps.Named(c.Steps))
	lacks := run.Grouped(len(absent)) + " of the model's " + run.Counted(count, "gene")
	if absent != nil {
		lacks += " (" + columns.List(columns.Pick(names, absent)) + ")"
	}
	switch missed := len(columns.Unpaired(c.Names, from)); {
	case 2*len(absent) > count:
		return nil, matrix.ShapeErrorf("it lacks %s, which leaves too few. Its own are %s; name them as the model's are, or fit a model to the genes that both have",
			lacks, columns.List(schema.Names))
	case absent != nil && steps.Named(c.Steps).VST:
		b.Add(matrix.Warning.Remark("genes-absent", "the data lacks %s, which are given their means", lacks))
	case absent != nil:
		b.Add(matrix.Warning.Remark("genes-absent", "the data lacks %s, which are taken as zero", lacks))
	case missed > 0 && totals:
		b.Add(matrix.Warning.Remark("genes-absent", "the data has all the model's variables, but lacks %s that counted towards the totals of the fit", run.Counted(missed, "other gene")))
	}
	if to := columns.Invert(from, schema.Cols); totals && schema.Counts && slices.Contains(to, -1) {
		b.genes.others = make([]bool, len(to))
		for j, place := range to {
			b.genes.others[j] = place < 0
		}
	}
	return from, nil
}

// sample returns the model's columns of x, and what its steps need of the others.
func (g *genes) sample(x matrix.Matrix, from []int) matrix.Matrix {
	schema := dataset.SchemaOf(x)
	s := steps.Sample{Absent: g.absent}
	var indices []int32
	var values []float64
	if g.zeros && !schema.Sparse {
		filled := matrix.NewDense[float64](schema.Rows, len(from), nil)
		for i := range filled.Rows {
			_, values = dataset.StoredRow(values, x, i)
			for place, j := range from {
				if j >= 0 {
					filled.Row(i)[place] = values[j]
				}
			}
		}
		s.Matrix = filled
	} else {
		s.Matrix = dataset.Pick(x, from)
	}
	if g.others == nil && g.absent == nil {
		return s.Matrix
	}
	if g.others != nil {
		s.Genes, s.Total = make([]int, schema.Rows), make([]float64, schema.Rows)
	}
	for i := range s.Total {
		indices, values = dataset.StoredRow(values, x, i)
		for j, v := range values {
			if indices != nil {
				j = int(indices[j])
			}
			if g.others[j] && v > 0 {
				s.Genes[i], s.Total[i] = s.Genes[i]+1, s.Total[i]+v
			}
		}
	}
	return s
}
