package columns

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// The words of which the names of identifiers are made.
var (
	// units are what a row may stand for, or be filed under.
	units = strings.Fields(`row record obs observation case sample subject participant respondent patient
		individual person student customer user item serial account plot site station batch postal post zip`)
	// tags follow a unit, as in "Sample Number".
	tags = strings.Fields("id number num no nr code index idx key name names")
	// endings make an identifier of any name that they end.
	endings = strings.Fields("id uid uuid guid identifier zip zipcode postcode fips date datetime timestamp")
	// bare are identifiers only as a whole name.
	bare = strings.Fields("fid iid seqn index idx code year yr month day")
	// measures are the bare names that may also be those of amounts, as of the minutes called by day.
	measures = strings.Fields("day month index")
	// clocks are identifiers if they count the rows.
	clocks = strings.Fields("time t step frame")
)

// vocabulary is the width from which a table may have a column for every common word.
const vocabulary = 100

// words splits a name at its punctuation and at the capitals of camel case.
func words(name string) []string {
	var spaced []rune
	for _, c := range name {
		if n := len(spaced); n > 0 && unicode.IsUpper(c) && unicode.IsLower(spaced[n-1]) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, c)
	}
	return strings.FieldsFunc(strings.ToLower(string(spaced)), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

// IsIndex reports whether a name is one under which R or pandas saves row names.
func IsIndex(name string) bool {
	return name == "rownames" || name == "row.names" || strings.HasPrefix(name, "Unnamed: 0") || strings.HasPrefix(name, "__index_level_")
}

// identifies reports whether a name is that of an identifier or a date. A single
// ordinary word counts only if plain is set.
func identifies(name string, plain bool) bool {
	if IsIndex(name) {
		return true
	}
	if last := len(name) - 1; last < 0 || name[last]-'0' < 10 {
		return false
	}
	parts := words(name)
	if len(parts) == 0 {
		return name == "#"
	}
	first, last := parts[0], parts[len(parts)-1]
	if len(parts) == 1 {
		unit, isID := strings.CutSuffix(first, "id")
		return isID && (unit == "" || slices.Contains(units, unit)) || name == "No" || name == "No." || name == "Nr" ||
			plain && (slices.Contains(units, first) && first != "post" || slices.Contains(endings, first) || slices.Contains(bare, first))
	}
	if slices.ContainsFunc(parts, func(part string) bool { return part == "per" || part == "to" || part == "since" || part == "by" }) {
		return false // sales_to_date, visits_per_id
	}
	if len(parts) == 2 && len(first) >= 4 && (last == "no" || last == "nr" || last == "num") &&
		slices.ContainsFunc(units, func(unit string) bool { return strings.HasPrefix(unit, first) }) {
		return true // resp_no
	}
	return first == "id" || slices.Contains(endings, last) ||
		slices.Contains(units, first) && !slices.ContainsFunc(parts[1:], func(part string) bool { return !slices.Contains(tags, part) })
}

func isAmong(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// NeedsValues reports whether the role of a column of numbers depends on its first values.
func NeedsValues(name string) bool { return isAmong(measures, name) || isAmong(clocks, name) }

// isAmount reports whether a column's fractions belie its name.
func (c Column) isAmount() bool {
	return slices.ContainsFunc(c.First, func(v float64) bool { return math.Abs(v-math.Trunc(v)) > 0 }) && isAmong(measures, c.Name)
}

// isClock reports whether a column is a time that counts the rows.
func (c Column) isClock() bool {
	return len(c.First) >= 3 && isAmong(clocks, c.Name) && countsUp(len(c.First), func(i int) float64 { return c.First[i] })
}

// countsUp reports whether some values rise by one from a whole number. From 2⁵²
// on, one is a step in the last bit, and such a column counts as constant.
func countsUp(rows int, at func(row int) float64) bool {
	start := at(0)
	return start == math.Trunc(start) && math.Abs(start) < 0x1p52 && !slices.ContainsFunc(Count(rows), func(i int) bool { return at(i)-start != float64(i) })
}

// placesOnGenome returns the columns that say where a gene lies, as featureCounts
// and BED write them: a chromosome, a start and an end, and what follows of that kind.
func placesOnGenome(all []Column) map[int]bool {
	loci := map[int]bool{}
	is := func(j int, names ...string) bool { return j < len(all) && slices.Contains(names, Fold(all[j].Name)) }
	for j := range min(len(all), vocabulary) {
		if is(j, "chr", "#chr", "chrom", "#chrom", "chromosome", "seqnames") && is(j+1, "start") && is(j+2, "end") {
			for loci[j] = true; is(j+1, "start", "end", "strand", "length", "width"); j++ {
				loci[j+1] = true
			}
		}
	}
	return loci
}

// The names, without their punctuation, of numbers that describe a gene.
var (
	geneNumbers = strings.Fields("entrez entrezid entrezgene entrezgeneid")
	geneTrait   = run.Pattern(`^((gene|transcript|tx|exon|exonic|cds|eff|effective)?(length|len|width|start|end|strand)|(start|end)position|(gene)?gc(content)?|basemean)$`)
	geneName    = run.Pattern(`^(ensembl)?(gene|transcript|feature|symbol)`)
)

// annotations returns the columns that lie beside counts and are none: a gene's place
// or number, its traits if the other columns are samples, and those that mothur adds.
// If the other columns are samples, the wavelengths of their spectra are none either.
func annotations(o options.Read, all []Column) map[int]bool {
	found, names := placesOnGenome(all), make([]string, min(len(all), vocabulary))
	for j := range names {
		names[j] = strings.Join(words(all[j].Name), "")
	}
	samples := o.Transpose && slices.ContainsFunc(names, geneName().MatchString)
	for j, name := range names {
		if slices.Contains(geneNumbers, name) || samples && geneTrait().MatchString(name) || j == 0 && o.Transpose && scaleName().MatchString(all[j].Name) {
			found[j] = true
		}
	}
	if len(names) > 3 && slices.Equal(names[:3], []string{"label", "group", "numotus"}) {
		found[0], found[1], found[2] = true, true, true
	}
	return found
}

// pairedWithRows returns the test for a column that has a row of its name, in a table that
// has such a row for most columns of numbers, as a matrix of covariances or distances does.
// It is then a variable, whatever it is called.
func pairedWithRows(all []Column, numbers []int) func(name string) bool {
	rows, named := map[string]bool{}, 0
	if at := slices.IndexFunc(all, func(c Column) bool { return c.Cells != nil }); at >= 0 {
		for _, cell := range all[at].Cells {
			rows[cell] = true
		}
	}
	for _, j := range numbers {
		if name := all[j].Name; name != "" && rows[name] {
			named++
		}
	}
	// Of a large matrix, only the first rows are known.
	large := named == len(rows) && named >= CounterRows
	return func(name string) bool {
		return name != "" && (large || rows[name] && named > 1 && 2*named > len(numbers))
	}
}

// SetAside gives the role of a label to the columns of numbers that identify
// rows or stand beside a scale, and returns those that would otherwise have been variables. It goes by
// names and places, which every format and every part of a data set agree on, and
// for a few names by the first values. Options and a model's contract win over it, and it leaves something to analyse.
func SetAside(o options.Read, all []Column, roles []Role) (aside []int) {
	if len(o.Columns) > 0 {
		return nil
	}
	var numbers, rest []int
	lists, loci := false, annotations(o, all)
	for j, c := range all {
		if c.Kind == Text && roles[j] == Auto && !c.Opaque && (loci[j] || identifies(c.Name, true)) {
			roles[j] = Label // so that a number among its words is no surprise
		}
		if lists = lists || c.Kind >= WholeVector; c.Kind == Number && roles[j] <= Spare {
			numbers = append(numbers, j)
		}
	}
	paired := pairedWithRows(all, numbers)
	for _, j := range numbers {
		unnamed := j == 0 && all[0].Name == "" && len(all) > 1 && all[1].Name != ""
		named := identifies(all[j].Name, len(numbers) < vocabulary || rest == nil) && !all[j].isAmount()
		if roles[j] != Variable && !paired(all[j].Name) && (unnamed || loci[j] || named || rest == nil && len(numbers)-len(aside) >= 3 && all[j].isClock()) {
			aside = append(aside, j)
		} else {
			rest = append(rest, j)
		}
	}
	answers := TakesWords(o) && slices.Contains(roles, Label)
	if rest == nil && !lists && !answers || o.Expect.Names == nil && o.Expect.Cols == len(numbers) {
		return nil
	}
	scores := firstScore(all, rest)
	for _, j := range rest {
		if j < scores && roles[j] != Variable {
			aside = append(aside, j)
		}
	}
	if beside := properties(o, all, rest); scores == 0 && !slices.ContainsFunc(beside, func(j int) bool { return paired(all[j].Name) }) {
		aside = append(aside, beside...)
	}
	slices.Sort(aside)
	var guessed []int
	for _, j := range aside {
		if roles[j] == Auto {
			guessed = append(guessed, j)
		}
		if roles[j] == Auto || j < scores { // a model leaves out other numbers that it does not name
			roles[j] = Label
		}
	}
	return guessed
}

// AsideRemarks tells of the columns that [SetAside] returned.
func AsideRemarks(o options.Read, file string, names []string, aside, variables []int) (remarks []matrix.Remark) {
	scale := findsProperties(o) && isScale(Pick(names, variables))
	var identifiers, beside []int
	for _, j := range aside {
		if scale && names[j] != "" && !identifies(names[j], true) {
			beside = append(beside, j)
		} else {
			identifiers = append(identifiers, j)
		}
	}
	with := func(more []int) string {
		return Spell(names, slices.Sorted(slices.Values(slices.Concat(more, variables))))
	}
	if identifiers != nil {
		what, cure := "seems to identify or date the rows, so it is a label and not a variable", "Options.Columns "+with(aside)+" analyses all the numbers"
		if len(identifiers) > 1 {
			what = "seem to identify or date the rows, so they are labels and not variables"
		}
		if TakesWords(o) {
			cure = "Options.Categories " + Spell(names, aside) + " analyses that too"
		}
		remarks = append(remarks, matrix.Decision.Remark("identifier-as-label", "%s: %s %s; %s", file, listAside(names, identifiers), what, cure))
	}
	if beside != nil {
		what, them := "is not, so it is a label and not a variable", "it"
		if len(beside) > 1 {
			what, them = "are not, so they are labels and not variables", "them"
		}
		remarks = append(remarks, matrix.Decision.Remark("property-as-label", "%s: the columns from %s to %s are the points of one curve, such as a spectrum; %s %s; Options.Columns %s analyses %s too",
			file, Name(names, variables[0]), Name(names, variables[len(variables)-1]), listAside(names, beside), what, with(beside), them))
	}
	return remarks
}

// listAside names the first few of some columns.
func listAside(names []string, aside []int) string {
	called := make([]string, len(aside))
	for i, j := range aside {
		if called[i] = Name(names, j); names[j] == "" {
			called[i] = "column " + called[i]
		}
	}
	if len(called) > 8 {
		called = append(called[:7], fmt.Sprint(len(called)-7, " more"))
	}
	return strings.Join(called, ", ")
}
