package genotype

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// unknown stands for an ID or an allele that a file does not give.
const unknown = "."

// variants collects the descriptions of a file's variants.
type variants struct {
	all []matrix.Variant
	ids []string
}

// bytesPerVariant covers a variant, its name and its place, in lists that are
// growing, and the rows that are made of it. Long text comes on top.
const bytesPerVariant = 2*(56+16) + 32 + 8 + bytesPerRowColumn

// add appends a variant from the text of its fields.
func (v *variants) add(chromosome, position, id, other, counted []byte) error {
	at, err := strconv.Atoi(string(position))
	if err != nil { // R writes 100000 as 1e+05
		number, err := strconv.ParseFloat(string(position), 64)
		if at = int(number); err != nil || float64(at) != number {
			return fmt.Errorf("the position %.40q is not a whole number", position)
		}
	}
	for _, field := range [][]byte{chromosome, id, other, counted} {
		if err := source.CheckText(field); err != nil {
			return err
		}
	}
	if len(chromosome) > 3 && strings.EqualFold(string(chromosome[:3]), "chr") {
		chromosome = chromosome[3:]
	}
	variant := matrix.Variant{Position: max(at, 0), Other: allele(other), Counted: allele(counted)}
	if n := len(v.all); n > 0 && v.all[n-1].Chromosome == string(chromosome) {
		variant.Chromosome = v.all[n-1].Chromosome
	} else {
		variant.Chromosome = word(chromosome)
	}
	v.all, v.ids = append(v.all, variant), append(v.ids, string(id))
	return nil
}

func word(text []byte) string { return strings.ReplaceAll(strings.ToUpper(string(text)), " ", "_") }

func allele(text []byte) string {
	if len(text) == 0 || string(text) == "0" {
		return unknown
	}
	return word(text)
}

// take draws the memory of other variants, and moves them to the end of v.
func (v *variants) take(ctx context.Context, name string, other *variants) error {
	size := bytesPerVariant * len(other.all)
	for j, variant := range other.all {
		size += len(other.ids[j]) + len(variant.Chromosome) + 2*len(variant.Other) + 2*len(variant.Counted)
	}
	if len(v.all)+len(other.all) > source.MaxColumns {
		return fmt.Errorf("%s: it has more than %s; keep the common ones, as plink2 does with its option maf", name, run.Counted(source.MaxColumns, "variant"))
	}
	err := run.Take(ctx, "reading "+name, float64(size))
	if err == nil {
		v.all, v.ids = append(v.all, other.all...), append(v.ids, other.ids...)
	}
	other.all, other.ids = other.all[:0], other.ids[:0]
	return err
}

// decodePLINK gives their names to the chromosomes that PLINK numbers 23 to 26 in
// humans. Higher numbers, or an X beside a 23, show another species.
func (v *variants) decodePLINK(name string, log *run.Log) {
	names := map[string]string{"23": "X", "24": "Y", "25": "XY", "26": "MT"}
	for j, variant := range v.all {
		if j > 0 && variant.Chromosome == v.all[j-1].Chromosome {
			continue
		}
		if number, _ := strconv.Atoi(variant.Chromosome); number > 26 || variant.Chromosome == "X" || variant.Chromosome == "Z" {
			return
		}
	}
	decoded := 0
	for j, variant := range v.all {
		if own, coded := names[variant.Chromosome]; coded {
			v.all[j].Chromosome = own
			decoded++
		}
	}
	if decoded > 0 {
		log.Add(matrix.Decision.Remark("chromosome-codes", "%s: took the chromosomes 23 to 26, of %s, for PLINK's codes of X, Y, XY and MT", name, run.Counted(decoded, "variant")))
	}
}

// finish returns a name for each variant: its ID if that is its own, and otherwise its site and alleles.
func (v *variants) finish(name string, log *run.Log) []string {
	seed, hashes := maphash.MakeSeed(), make([]uint64, len(v.ids))
	for j, id := range v.ids {
		hashes[j] = maphash.String(seed, id)
	}
	slices.Sort(hashes)
	repeated := map[uint64]bool{}
	for j := 1; j < len(hashes); j++ {
		if hashes[j] == hashes[j-1] {
			repeated[hashes[j]] = true
		}
	}
	made := 0
	for j, id := range v.ids {
		if variant := v.all[j]; id == unknown || id == "" || len(repeated) > 0 && repeated[maphash.String(seed, id)] {
			v.ids[j] = fmt.Sprintf("%s:%d:%s:%s", variant.Chromosome, variant.Position, variant.Other, variant.Counted)
			made++
		}
	}
	if made > 0 {
		log.Add(matrix.Decision.Remark("variants-named", "%s: named %s by chromosome, position and alleles, as the ID is missing or repeated", name, run.Counted(made, "variant")))
	}
	return v.ids
}
