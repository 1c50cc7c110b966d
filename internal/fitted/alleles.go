package fitted

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// genotypeStep heads the steps of a contract that has variants, so that a release
// which would not check the alleles refuses the model.
const genotypeStep = "genotypes"

// withVariants adds the variants of a fit's rows, if they have any, to its contract.
func withVariants(c matrix.Contract, schema matrix.Schema) matrix.Contract {
	if schema.Variants != nil {
		c.Variants, c.Steps = schema.Variants, append([]string{genotypeStep}, c.Steps...)
	}
	return c
}

// otherSteps checks the variants of a model file, and returns the steps after theirs.
func otherSteps(f *container.File, c matrix.Contract) []string {
	if c.Variants == nil {
		return c.Steps
	}
	if len(c.Variants) != c.Cols || c.Names == nil || slices.Index(c.Steps, genotypeStep) != 0 {
		f.Damaged("its variants and its columns disagree")
		return nil
	}
	return c.Steps[1:]
}

// Policy returns what a policy on missing values means for a contract. Nearly every
// sample of genotypes lacks some calls, so none is dropped for that.
func Policy(c matrix.Contract, policy matrix.Missing) matrix.Missing {
	if c.Variants != nil && (policy == "" || policy == matrix.MissingDrop || policy == matrix.MissingDropFew) {
		return matrix.MissingMean
	}
	return policy
}

// MostGaps is the share of its calls that a sample may lack without a warning.
const MostGaps = .1

// PoorSamples is that warning.
func PoorSamples(count int) matrix.Remark {
	return matrix.Warning.Remark("samples-incomplete", "over %.0f%% of the calls are missing in %s, whose scores are drawn toward 0 by as much; "+
		"leave such samples out of a fit, and transform them with Options.Missing fit", 100*MostGaps, run.Counted(count, "sample"))
}

// CallAllSites is the cure for a file that leaves out the sites at which its samples have the reference allele.
const CallAllSites = "call the genotypes at all the model's sites, with those that are 0/0"

// Alleles says where a contract's variants are among those of some rows.
type Alleles struct {
	From    []int  // -1 for one that is absent, or has other alleles
	Swapped []bool // the rows count the other allele
}

// Alleles returns nil unless both the contract and the rows are of genotypes.
func (b *Binding) Alleles() *Alleles { return b.alleles }

// values returns the rows as the contract has them.
func (a *Alleles) values(x matrix.Matrix) matrix.Matrix {
	n, _ := x.Dims()
	dense, ok := x.(*matrix.Dense[float64])
	if !ok {
		dense = dataset.Widen(1, x)
	}
	out := matrix.NewDense[float64](n, len(a.From), nil)
	for i := range n {
		row, to := dense.Row(i), out.Row(i)
		for j, from := range a.From {
			switch {
			case from < 0:
				to[j] = math.NaN()
			case a.Swapped[j]:
				to[j] = 2 - row[from]
			default:
				to[j] = row[from]
			}
		}
	}
	return out
}

// compare reports whether two variants can have the same alleles, and whether these
// are then swapped. An allele that no sample of a file has may be unknown to it.
func compare(want, have matrix.Variant) (match, swapped bool) {
	same := func(a, b string) bool { return a == b || a == "." || b == "." }
	straight := same(want.Other, have.Other) && same(want.Counted, have.Counted)
	swapped = !straight && same(want.Other, have.Counted) && same(want.Counted, have.Other)
	return straight || swapped, swapped
}

// complement returns the base on the other strand, or any other allele as it is.
func complement(allele string) string {
	if at := strings.Index("ACGT", allele); at >= 0 && len(allele) == 1 {
		return "TGCA"[at : at+1]
	}
	return allele
}

// onOtherStrand reports whether two variants would match if one were complemented.
func onOtherStrand(want, have matrix.Variant) bool {
	match, _ := compare(want, matrix.Variant{Other: complement(have.Other), Counted: complement(have.Counted)})
	return match
}

// dropAmbiguous sets aside the A/T and C/G variants, at which the other strand
// looks like a swap, and returns their number.
func (a *Alleles) dropAmbiguous(variants []matrix.Variant) (count int) {
	for j, v := range variants {
		if a.From[j] >= 0 && v.Other != v.Counted && complement(v.Other) == v.Counted {
			a.From[j], a.Swapped[j], count = -1, false, count+1
		}
	}
	return count
}

// subsequence finds the variants of a contract if the rows have them all, unchanged
// and in order, as those of its fit do.
func (a *Alleles) subsequence(c matrix.Contract, schema matrix.Schema) bool {
	j := 0
	for at, have := range schema.Variants {
		if j < c.Cols && have == c.Variants[j] && (schema.Names == nil || schema.Names[at] == c.Names[j]) {
			a.From[j], j = at, j+1
		}
	}
	return j == c.Cols
}

// variantIndex finds the variants of some rows by their site and by their name.
type variantIndex struct {
	matrix.Schema
	sorted []int // by site
	names  columns.Index
}

func compareSites(a, b matrix.Variant) int {
	return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Chromosome, b.Chromosome))
}

func newVariantIndex(schema matrix.Schema) variantIndex {
	x := variantIndex{schema, columns.Count(schema.Cols), columns.NewIndex(schema.Names)}
	slices.SortFunc(x.sorted, func(i, j int) int { return cmp.Or(compareSites(x.Variants[i], x.Variants[j]), i-j) })
	return x
}

// candidates returns the columns that may be a variant, the likeliest first. Its
// name alone will do, since another build of the genome has other positions.
func (x variantIndex) candidates(v matrix.Variant, name string) (found []int) {
	named := x.names.Exact(name)
	if len(named) > 0 && compareSites(x.Variants[named[0]], v) == 0 {
		found = append(found, named[0])
	}
	at, _ := slices.BinarySearchFunc(x.sorted, v, func(j int, v matrix.Variant) int { return compareSites(x.Variants[j], v) })
	const most = 64 // at one site; more are placeholders
	for ; v.Position > 0 && at < len(x.sorted) && compareSites(x.Variants[x.sorted[at]], v) == 0 && len(found) < most; at++ {
		found = append(found, x.sorted[at])
	}
	return append(found, named[:min(len(named), most)]...)
}

// matchVariants pairs the variants of a contract with those of a schema.
func (b *Binding) matchVariants(c matrix.Contract, schema matrix.Schema) error {
	a := &Alleles{make([]int, c.Cols), make([]bool, c.Cols)}
	if b.alleles, b.from = a, a.From; a.subsequence(c, schema) {
		return nil
	}
	index := newVariantIndex(schema)
	var absent, unlike, stranded int
	for j, want := range c.Variants {
		found := index.candidates(want, c.Names[j])
		at := slices.IndexFunc(found, func(from int) bool { match, _ := compare(want, schema.Variants[from]); return match })
		switch a.From[j] = -1; {
		case at >= 0:
			a.From[j] = found[at]
			_, a.Swapped[j] = compare(want, schema.Variants[found[at]])
		case found == nil:
			absent++
		default:
			if unlike++; onOtherStrand(want, schema.Variants[found[0]]) {
				stranded++
			}
		}
	}
	strand := ""
	if stranded > 0 {
		strand = "; " + run.Grouped(stranded) + " of these would match on the other strand, to which PLINK can flip them"
	}
	// A few variants match on the other strand by chance. More show that the file does not keep to the model's.
	const byChance, perHundred = 5, 1
	ambiguous := 0
	if stranded > max(byChance, perHundred*(c.Cols-absent)/100) {
		ambiguous = a.dropAmbiguous(c.Variants)
	}
	left, swapped := c.Cols-absent-unlike-ambiguous, 0
	for _, is := range a.Swapped {
		if is {
			swapped++
		}
	}
	if 2*left < c.Cols {
		return matrix.ShapeErrorf("it has only %s of the model's %s, and half are needed: %s are not found by position or ID, and %s have other or uncertain alleles%s. "+
			"Check that the two have the same build of the genome, or fit to the variants that they share. If it lists only the sites that differ from the reference, %s",
			run.Grouped(left), run.Counted(c.Cols, "variant"), run.Grouped(absent), run.Grouped(unlike+ambiguous), strand, CallAllSites)
	}
	if swapped > 0 {
		b.Add(matrix.Decision.Remark("alleles-swapped", "flipped %s whose two alleles are swapped", run.Counted(swapped, "variant")))
	}
	if unlike > 0 {
		b.Add(matrix.Decision.Remark("alleles-differ", "set aside %s whose alleles are not the model's%s", run.Counted(unlike, "variant"), strand))
	}
	if ambiguous > 0 {
		b.Add(matrix.Decision.Remark("strand-unknown", "set aside %s of A/T or C/G, as the file has others on the other strand, and for these that looks like a swap", run.Counted(ambiguous, "variant")))
	}
	if left < c.Cols {
		b.Add(matrix.Decision.Remark("variants-absent", "the file has %s of the model's %s, and the others count as missing calls; "+
			"at their means they draw the scores about %s toward 0, which Options.Missing fit undoes",
			run.Grouped(left), run.Counted(c.Cols, "variant"), run.Percent(float64(c.Cols-left)/float64(c.Cols))))
	}
	return nil
}
