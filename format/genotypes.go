package format

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/genotype"
)

var bedFolder = folderKind{kind: kind{name: "bed", selects: true}, matches: genotype.Matches, reads: genotype.Members, open: genotype.OpenPLINK}

// fileSet returns the input that a name stands for if it is one of the three files of PLINK, or nil.
func fileSet(name string, opts Options) []*file {
	members := genotype.Siblings(name)
	if members == nil || opts.Format != "" && !strings.EqualFold(opts.Format, bedFolder.name) {
		return nil
	}
	return []*file{{origin: origin{name: filepath.Dir(name), home: filepath.Dir(name), folder: &bedFolder, members: members, opts: opts}}}
}

// genotypesAlone refuses to join genotypes to other files, whose variants and alleles may be any.
func genotypesAlone(files []*file) error {
	at := slices.IndexFunc(files, func(f *file) bool { return f.Schema().Variants != nil })
	if at < 0 || len(files) == 1 {
		return nil
	}
	path := files[at].name
	if files[at].folder != nil {
		path = files[at].stamps[0].path
	}
	return typed(path, fmt.Errorf("%s: genotypes are read from one file or PLINK file set at a time; name one, "+
		"after joining chromosomes with bcftools concat or plink2's pmerge-list, or samples with bcftools merge", path))
}

// genotypeAdvice is foreignAdvice for files of genotypes that cannot be read as they are.
func genotypeAdvice(head, path string) string {
	const makeBed = ", which cannot be read; " + genotype.MakeBed
	switch extension, _ := extensions(path); {
	case strings.HasPrefix(head, "BCF\x02"):
		return "a BCF file, which cannot be read; pipe bcftools view into -, or have it write a VCF"
	case extension == ".bgen" || !isText(head) && strings.HasPrefix(head[min(16, len(head)):], "bgen"):
		return "a BGEN file (.bgen)" + makeBed
	case extension == ".bim" || extension == ".fam" || extension != ".pgen" && begins(genotype.BedMagic, "\x6c\x1b\x00")(head):
		return "one of the three files of a PLINK file set; put the .bed, the .bim and the .fam in one folder under one name, and name any of them"
	case strings.HasPrefix(head, "\x6c\x1b") || extension == ".pvar" || extension == ".psam":
		return "a part of a PLINK 2 file set (.pgen, .pvar, .psam)" + makeBed
	case extension == ".ped" || extension == ".tped":
		return "a PLINK text file (" + extension + ")" + makeBed
	}
	return ""
}
