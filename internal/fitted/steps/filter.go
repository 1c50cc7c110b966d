package steps

import (
	"slices"

	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// verdict is what the filters make of a cell.
type verdict int

const (
	passes verdict = iota
	fewGenes
	manyGenes
	muchMito
	verdicts
)

func unless(fine bool, fault verdict) verdict {
	if fine {
		return passes
	}
	return fault
}

// omits is a step that changes no value, and so has nothing to undo.
type omits struct{}

func (omits) Undo([]float64) bool { return true }

// minGenes leaves out a cell with fewer genes that are not zero.
type minGenes struct {
	omits
	least int
}

func (minGenes) Name() string               { return "min_genes" }
func (s minGenes) Set(p *matrix.Preprocess) { p.MinGenes = s.least }
func (s minGenes) store() []container.Array {
	return []container.Array{number(s.Name(), int64(s.least))}
}

func (minGenes) from(p matrix.Preprocess) (Step, bool) {
	return minGenes{least: p.MinGenes}, p.MinGenes > 0
}

func (s minGenes) load(f *container.File, _ matrix.Contract) Step {
	return minGenes{least: int(loadNumber[int64](f, s.Name()))}
}

func (s minGenes) join(p *Program) {
	p.counts, p.filters = true, append(p.filters, func(t tally) verdict { return unless(t.detected >= s.least, fewGenes) })
}

// maxGenes leaves out a cell with so many genes or more, which may be two cells.
type maxGenes struct {
	omits
	limit int
}

func (maxGenes) Name() string               { return "max_genes" }
func (s maxGenes) Set(p *matrix.Preprocess) { p.MaxGenes = s.limit }
func (s maxGenes) store() []container.Array {
	return []container.Array{number(s.Name(), int64(s.limit))}
}

func (maxGenes) from(p matrix.Preprocess) (Step, bool) {
	return maxGenes{limit: p.MaxGenes}, p.MaxGenes > 0
}

func (s maxGenes) load(f *container.File, _ matrix.Contract) Step {
	return maxGenes{limit: int(loadNumber[int64](f, s.Name()))}
}

func (s maxGenes) join(p *Program) {
	p.counts, p.filters = true, append(p.filters, func(t tally) verdict { return unless(t.genes < s.limit, manyGenes) })
}

// maxMito leaves out a cell with this share of mitochondrial counts or more.
type maxMito struct {
	omits
	limit float64
	marks []uint8
}

func (maxMito) Name() string               { return "max_mito" }
func (s maxMito) Set(p *matrix.Preprocess) { p.MaxMito = s.limit }

func (maxMito) from(p matrix.Preprocess) (Step, bool) {
	return maxMito{limit: p.MaxMito}, p.MaxMito > 0
}

func (s maxMito) store() []container.Array {
	return []container.Array{number(s.Name(), s.limit), container.NewArray("mitochondrial", s.marks)}
}

func (s maxMito) load(f *container.File, c matrix.Contract) Step {
	return maxMito{limit: loadNumber[float64](f, s.Name()), marks: container.Get[uint8](f, "mitochondrial", c.Cols)}
}

func (s maxMito) join(p *Program) {
	if p.mitochondrial = s.marks; p.left != nil {
		p.mitochondrial = slices.Clone(s.marks)
		for j, left := range p.left {
			p.mitochondrial[j] &^= left
		}
	}
	p.counts, p.filters = true, append(p.filters, func(t tally) verdict { return unless(t.mito == 0 || t.mito/t.total < s.limit, muchMito) })
}

// mitochondrial matches such symbols as MT-CO1, mt-Co1 and mt:CoI, perhaps behind
// the name of a genome.
var mitochondrial = run.Pattern(`^(?i)(\w+_)?mt[-:]`)

// among returns the step for genes of these names.
func (s maxMito) among(names []string) (Step, error) {
	s.marks = make([]uint8, len(names))
	for j, name := range names {
		if mitochondrial().MatchString(name) {
			s.marks[j] = 1
		}
	}
	if !slices.Contains(s.marks, 1) {
		return nil, matrix.OptionErrorf("MaxMito", "no gene's name starts with MT-, mt- or mt:, so the mitochondrial counts cannot be told; give the genes their symbols, or leave this out")
	}
	return s, nil
}

// minCells leaves out a gene that is not zero in fewer cells. It then counts
// towards no total, as in scanpy and Seurat.
type minCells struct {
	omits
	selection
	least int
	left  []uint8 // 1 for each such gene; nil before the fit
}

func (minCells) Name() string               { return "min_cells" }
func (s minCells) Set(p *matrix.Preprocess) { p.MinCells = s.least }

func (minCells) from(p matrix.Preprocess) (Step, bool) {
	return minCells{least: p.MinCells}, p.MinCells > 0
}

func (s minCells) store() []container.Array {
	return []container.Array{number(s.Name(), int64(s.least)), container.NewArray("rare", s.left)}
}

func (s minCells) load(f *container.File, c matrix.Contract) Step {
	return minCells{selection: loadSelection(f, c), least: int(loadNumber[int64](f, s.Name())), left: container.Get[uint8](f, "rare", c.Cols)}
}

func (s minCells) join(p *Program) {
	if p.counts = true; slices.Contains(s.left, 1) {
		p.left = s.left
	}
	s.selection.join(p)
}
