package pca

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/analysis/heldout"
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/packed"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// GenotypeOptions configure a fit to rows whose schema has Variants. With p the
// frequency of the counted allele among the calls, such a fit analyses
// (g - 2p)/√(2p(1 - p)), and 0 for a missing call (Patterson, Price and Reich,
// 2006). It leaves out variants that do not vary, and keeps 10 components unless
// it is told otherwise.
type GenotypeOptions struct {
	MAF float64 `json:"maf"` // leave out the variants whose rarer allele has a lower frequency
	// AllChromosomes keeps the sex chromosomes and the mitochondrion, which are
	// otherwise left out if there are autosomes.
	AllChromosomes bool `json:"all_chromosomes"`
	// NoScale leaves the centred counts as they are. Options.Scale divides them by
	// their standard deviations.
	NoScale bool `json:"no_scale"`
}

// genotypeK is the default number of components, which is also PLINK's.
const genotypeK = 10

var (
	errImputesCalls = &matrix.OptionError{Option: "Missing", Problem: "a fit to genotypes puts each missing call at its variant's mean, and makes no completed table"}
	errSumsUpCalls  = &matrix.ShapeError{Problem: "genotypes are scaled by the frequencies in all the samples, so they have no summaries; fit to the file itself, which need not fit in memory"}
)

// checkGenotypes reports options that do not suit the rows, be they genotypes or not.
func (o Options) checkGenotypes(schema matrix.Schema) error {
	switch g := o.Genotypes; {
	case schema.Variants == nil && g != GenotypeOptions{}:
		option := map[bool]string{true: "AllChromosomes", false: "NoScale"}[g.AllChromosomes]
		if g.MAF != 0 {
			option = "MAF"
		}
		return &matrix.OptionError{Option: option, Problem: "it is for genotypes, from a PLINK .bed or a VCF, and these rows are not such"}
	case schema.Variants == nil:
	case len(schema.Variants) != schema.Cols || schema.Names == nil:
		return matrix.ShapeErrorf("each of the %d columns of genotypes needs a name and a variant", schema.Cols)
	case !(g.MAF >= 0 && g.MAF <= .5):
		return matrix.OptionErrorf("MAF", "%g is out of range; give a frequency from 0 to 0.5, such as 0.01", g.MAF)
	case g.NoScale && o.Scale:
		return &matrix.OptionError{Option: "NoScale", Problem: "it contradicts Options.Scale; use one of the two"}
	case o.NoCenter:
		return &matrix.OptionError{Option: "NoCenter", Problem: "genotypes are always centred, so that a missing call can be at the mean"}
	case o.Matrix.relates():
		return &matrix.OptionError{Option: "Matrix", Problem: "the rows are genotypes, and no covariance matrix"}
	case o.Preprocess != matrix.Preprocess{}:
		return &matrix.ShapeError{Problem: "genotypes are scaled by allele frequency, and take no other preprocessing; leave that out"}
	case o.Missing == MissingDrop || o.Missing == MissingFit:
		return matrix.OptionErrorf("Missing", "a fit to genotypes puts a missing call at its variant's mean, and cannot %s; give mean or error", o.Missing)
	}
	return nil
}

// fitGenotypes is fitSet for genotypes.
func fitGenotypes(ctx context.Context, data *dataset.Set, opts Options, problem solve.Problem) (*Model, error) {
	defaultK := problem.K == 0 && problem.Share == 0 && !problem.All
	if schema := data.Schema(); defaultK {
		problem.K = min(genotypeK, schema.Cols, cmp.Or(schema.Rows, genotypeK))
	}
	run.Foresee(ctx, max(run.Foreseen(ctx), solve.Memory(problem, data.Schema())))
	source, err := packed.From(ctx, data, opts.Threads)
	if err != nil {
		return nil, err
	}
	opts.Progress.Report("counting alleles", 0, 0)
	v, err := chooseVariants(ctx, source, data.Schema(), opts, problem.DDOF)
	if err != nil {
		return nil, err
	}
	if most := min(v.schema.Rows-1, v.schema.Cols); defaultK {
		if problem.K = min(genotypeK, most); most > genotypeK {
			v.Add(matrix.Decision.Remark("k-capped", "kept %d components, the default for genotypes; Options.K and Options.Variance choose others", genotypeK))
		}
	}
	problem.Scale, problem.Missing = false, solve.MissingError // of the standardized rows
	rows := data.MapColumns(v.From, dataset.ChangeFunc(v.standardize))
	spectrum, err := v.solve(ctx, source, rows, problem)
	if err != nil {
		return nil, err
	}
	var estimate *heldout.Estimate
	if !opts.NoHeldOut {
		if estimate, err = heldout.Plan(ctx, rows, problem, spectrum); err != nil {
			return nil, err
		}
	}
	result := *spectrum // the estimate keeps that of the standardized rows
	result.Mean, result.Scale, result.Remarks = v.Mean, v.scale, append(v.Remarks(), spectrum.Remarks...)
	m := newModel(&result, fitted.ContractOf(v.schema, nil), nil, opts)
	m.facts.Reading, m.heldOut = data.Remarks(), estimate
	m.facts.Genotypes = &opts.Genotypes
	if m.validation, err = opts.crossValidate(ctx, rows, problem, spectrum); err != nil {
		return nil, err
	}
	defer run.Leave(ctx, spectrum.Bytes()+estimate.Bytes()+v.bytes())
	return m.finish(ctx, v.schema, opts)
}

// chosenVariants are those that a fit analyses.
type chosenVariants struct {
	run.Log
	packed.Columns
	schema       matrix.Schema
	scale, norms []float64
}

// bytes returns what the lists of the model's contract take, and the statistics beside a spectrum's.
func (v *chosenVariants) bytes() float64 { return variantBytes * float64(v.schema.Cols) }

const variantBytes = 56 + 2*16 + 4*8

// autosomes returns whether a chromosome is one, in a file with such variants.
func autosomes(variants []matrix.Variant) func(chromosome string) bool {
	roman := slices.ContainsFunc(variants, func(v matrix.Variant) bool { return v.Chromosome == "IX" || v.Chromosome == "XI" })
	return func(chromosome string) bool {
		switch chromosome {
		case "X":
			return roman
		case "Y", "XY", "PAR1", "PAR2", "Z", "W", "M", "MT":
			return false
		}
		return true
	}
}

func chooseVariants(ctx context.Context, source packed.Source, schema matrix.Schema, opts Options, ddof float64) (*chosenVariants, error) {
	n, g := source.Rows, opts.Genotypes
	if n < 2 {
		return nil, &matrix.ShapeError{Problem: "the data has one sample, and variances need at least two; to place it among others, transform it with their model"}
	}
	if err := run.Take(ctx, "the allele frequencies", (16+variantBytes)*float64(source.Cols)); err != nil {
		return nil, err
	}
	tallies, err := source.Count(ctx, opts.Threads)
	if err != nil {
		return nil, err
	}
	isAutosome := autosomes(schema.Variants)
	all := g.AllChromosomes || !slices.ContainsFunc(schema.Variants, func(v matrix.Variant) bool { return isAutosome(v.Chromosome) })
	room := func() []float64 { return make([]float64, 0, source.Cols) }
	v := &chosenVariants{Columns: packed.Columns{From: make([]int, 0, source.Cols), Mean: room(), Factor: room()}, scale: room(), norms: room()}
	var sexed, fixed, rare, gaps int
	for j, t := range tallies {
		called, copies := n-int(t[matrix.CallMissing]), int(t[matrix.CallOne])+2*int(t[matrix.CallTwo])
		switch minor := min(copies, 2*called-copies); {
		case !all && !isAutosome(schema.Variants[j].Chromosome):
			sexed++
		case minor == 0 || int(t[matrix.CallOne]) == called:
			fixed++
		case float64(minor)/float64(2*called) < g.MAF:
			rare++
		case called < n && opts.Missing == MissingError:
			return nil, matrix.OptionErrorf("Missing", "variant %s has %s; leave the option out to put them at the mean", columns.Name(schema.Names, j), run.Counted(n-called, "missing call"))
		default:
			mean := float64(copies) / float64(called)
			squares := float64(t[matrix.CallNone])*mean*mean + float64(t[matrix.CallOne])*(1-mean)*(1-mean) + float64(t[matrix.CallTwo])*(2-mean)*(2-mean)
			scale := math.Sqrt(mean * (1 - mean/2))
			if opts.Scale {
				scale = math.Sqrt(squares / (float64(n) - ddof))
			} else if g.NoScale {
				scale = 1
			}
			v.From, v.Mean, v.Factor = append(v.From, j), append(v.Mean, mean), append(v.Factor, 1/scale)
			v.scale, v.norms, gaps = append(v.scale, scale), append(v.norms, math.Sqrt(squares)/scale), gaps+n-called
		}
	}
	cols := len(v.From)
	if cols == 0 {
		return nil, matrix.ShapeErrorf("no variant is left: %s do not vary, %s are rarer than Options.MAF, and %s are not on autosomes", run.Grouped(fixed), run.Grouped(rare), run.Grouped(sexed))
	}
	if v.schema = schema; cols < schema.Cols {
		v.schema.Cols, v.schema.Names, v.schema.Variants = cols, columns.Pick(schema.Names, v.From), columns.Pick(schema.Variants, v.From)
	}
	v.schema.Rows = n
	if sexed > 0 {
		v.Add(matrix.Decision.Remark("sex-chromosomes", "left out %s on the sex chromosomes and the mitochondrion; Options.AllChromosomes keeps them", run.Counted(sexed, "variant")))
	}
	if fixed > 0 {
		v.Add(matrix.Decision.Remark("monomorphic", "left out %s at which the samples do not differ", run.Counted(fixed, "variant")))
	}
	if rare > 0 {
		v.Add(matrix.Decision.Remark("rare-variants", "left out %s with a minor allele frequency below %g", run.Counted(rare, "variant"), g.MAF))
	}
	if gaps > 0 {
		v.Add(matrix.Decision.Remark("calls-imputed", "put %s (%s) at the mean of the variant", run.Counted(gaps, "missing call"), run.Percent(float64(gaps)/float64(n)/float64(cols))))
	}
	if !opts.Scale && !g.NoScale {
		v.Add(matrix.Decision.Remark("scaled-by-frequency", "divided each variant by √(2p(1 − p)), for its allele frequency p; "+
			"a variance times %.0f/%d is an eigenvalue of plink2's PCA with meanimpute", float64(n)-ddof, cols))
	}
	return v, nil
}

// standardize turns rows of the file into those that are analysed.
func (v *chosenVariants) standardize(b matrix.Block, _ int) (matrix.Block, error) {
	_, cols := b.Values.Dims()
	out, row := matrix.NewDense[float64](b.Len(), len(v.From), nil), make([]float64, cols)
	for i := range out.Rows {
		b.Values.CopyRow(row, i)
		for j, to := 0, out.Row(i); j < len(to); j++ {
			if g := row[v.From[j]]; !math.IsNaN(g) {
				to[j] = (g - v.Mean[j]) * v.Factor[j]
			}
		}
	}
	b.Values = out
	return b, nil
}

// solve iterates on the packed calls, unless the problem calls for an engine that takes rows.
func (v *chosenVariants) solve(ctx context.Context, source packed.Source, rows *dataset.Set, p solve.Problem) (*solve.Spectrum, error) {
	n, cols := v.schema.Rows, v.schema.Cols
	if err := convention.CheckK(p.K, n, cols); err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if p.Covariance || p.Solver != matrix.SolverKrylov && (p.Solver != matrix.SolverAuto || p.All || p.Share == 1) {
		return solve.Solve(ctx, rows, p)
	}
	a := packed.New(source, v.Columns, p.Threads)
	defer a.Release()
	held, err := a.Hold(ctx, solve.Memory(p, v.schema))
	if err != nil {
		return nil, err
	}
	standard := sweep.Statistics{Count: float64(n), Mean: make([]float64, cols), Scale: slices.Repeat([]float64{1}, cols), Norms: v.norms, Norm: blas.Norm(v.norms)}
	s, err := solve.FromOperator(ctx, solve.Operator{Operator: a, Columns: solve.Columns{Rows: n, Statistics: standard}, Schema: v.schema, Stored: a.Stored(), FewPasses: !held}, p)
	if err != nil {
		return nil, err
	}
	if !held {
		v.Add(matrix.Note.Remark("streamed", "the calls do not fit in memory, so they were read again for each step"))
	}
	gaps := a.Gaps()
	if poor := slices.DeleteFunc(columns.Count(n), func(i int) bool { return float64(gaps[i]) <= fitted.MostGaps*float64(cols) }); len(poor) > 0 {
		worst := slices.Index(gaps, slices.Max(gaps))
		remark := fitted.PoorSamples(len(poor))
		remark.Detail = fmt.Sprintf("the worst lacks %.0f%% (%s)", 100*float64(gaps[worst])/float64(cols), rows.Locate(worst, -1))
		v.Add(remark)
	}
	return s, nil
}

// TransformGenotypes is [Model.Transform] for a model of genotypes and all the
// samples of a stream of them. It reads them variant by variant and never unpacks
// them, which is many times faster. A missing call is at the mean, and gaps says
// how many each sample has among the model's variants.
func (m *Model) TransformGenotypes(ctx context.Context, stream matrix.Stream, threads int) (scores *matrix.Dense[float64], gaps []int, err error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, stream)
	if err != nil {
		return nil, nil, err
	}
	return m.coder().Genotypes(ctx, threads, data)
}
