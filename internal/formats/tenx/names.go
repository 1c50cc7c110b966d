package tenx

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/run"
)

// The three files, in the order in which a sample lists them.
const (
	ofCounts = iota
	ofFeatures
	ofBarcodes
)

// The ends of their names. Archives such as GEO put a sample's name in front.
var ends = [3][]string{{"matrix.mtx"}, {"features.tsv", "genes.tsv"}, {"barcodes.tsv"}}

func unpacked(name string) string {
	switch extension := filepath.Ext(name); strings.ToLower(extension) {
	case ".gz", ".zst", ".bz2", ".xz":
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// prefix returns what stands before the end of one of the three names, if the name has it.
func prefix(name string, which int) (sample string, ok bool) {
	name = unpacked(name)
	for _, end := range ends[which] {
		if at := len(name) - len(end); at >= 0 && name[0] != '.' && strings.EqualFold(name[at:], end) {
			return name[:at], true
		}
	}
	return "", false
}

// candidates returns the names of one of the three files, each once if it is there both packed and unpacked.
func candidates(names []string, which int) (found []string) {
	for _, name := range names {
		if _, ok := prefix(name, which); ok && (unpacked(name) == name || !slices.Contains(names, unpacked(name))) {
			found = append(found, name)
		}
	}
	return found
}

// Member reports whether a name is that of one of the three files.
func Member(name string) bool {
	return slices.ContainsFunc([]int{ofCounts, ofFeatures, ofBarcodes}, func(which int) bool {
		_, ok := prefix(name, which)
		return ok
	})
}

// Members returns those of the names that are.
func Members(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !Member(name) })
}

// IsMatrix reports whether a name is that of a matrix.
func IsMatrix(name string) bool {
	_, ok := prefix(name, ofCounts)
	return ok
}

// Siblings returns the name of a matrix and those of a folder's files that go with
// it. Samples may share one list of features, which then has a name of its own.
func Siblings(counts string, names []string) []string {
	members := []string{counts}
	sample, _ := prefix(counts, ofCounts)
	for _, which := range []int{ofBarcodes, ofFeatures} {
		all := candidates(names, which)
		own := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
			other, _ := prefix(name, which)
			return other != sample
		})
		if len(own) == 0 && len(members) > 1 && len(all) == 1 && !hasMatrix(all[0], names) {
			own = all
		}
		members = slices.Insert(members, 1, own[:min(1, len(own))]...)
	}
	return members
}

// hasMatrix reports whether a list of features has a matrix with its prefix.
func hasMatrix(features string, names []string) bool {
	sample, _ := prefix(features, ofFeatures)
	return slices.ContainsFunc(names, func(name string) bool {
		other, ok := prefix(name, ofCounts)
		return ok && other == sample
	})
}

// Samples returns the files of each sample in a folder, the matrix first, or nil if
// the folder is not meant as one of 10x. A lone matrix has all the lists, whatever their prefixes.
func Samples(names []string) (samples [][]string) {
	matrices, lists := candidates(names, ofCounts), slices.Concat(candidates(names, ofFeatures), candidates(names, ofBarcodes))
	if lists == nil {
		return nil
	}
	for _, name := range matrices {
		samples = append(samples, Siblings(name, names))
	}
	if len(samples) == 1 && len(samples[0]) < len(ends) {
		samples[0] = slices.Concat(matrices, lists)
	}
	return samples
}

// stock matches the names that Cell Ranger gives to the matrix of every sample.
var stock = run.Pattern(`(?i)(?:sample_)?(filtered|raw)_(feature|gene)_bc_matri(?:x|ces)(?:_h5|_mex)?`)

// Stock describes the name of a file or folder of Cell Ranger's.
type Stock struct {
	Sample   string // what the rest of the name says
	Raw      bool   // it has every barcode, not only those of cells
	ByGenome bool   // as a folder, it has a folder for each genome
}

// ParseStock reports whether Cell Ranger gave a name, which has no extension.
func ParseStock(name string) (Stock, bool) {
	at := stock().FindStringSubmatchIndex(name)
	if at == nil {
		return Stock{Sample: name}, false
	}
	return Stock{name[:at[0]] + name[at[1]:], strings.EqualFold(name[at[2]:at[3]], "raw"), strings.EqualFold(name[at[4]:at[5]], "gene")}, true
}

// SampleNames tells the matrices at some paths apart, by the parts in which the
// paths differ. Names that are not distinct give way to the paths.
func SampleNames(paths []string) []string {
	words := make([][]string, len(paths))
	for i, path := range paths {
		words[i] = tellingParts(path)
	}
	for _, end := range []func(w []string) int{func([]string) int { return 0 }, func(w []string) int { return len(w) - 1 }} {
		for !slices.ContainsFunc(words, func(w []string) bool { return len(w) < 2 || w[end(w)] != words[0][end(words[0])] }) {
			for i, w := range words {
				words[i] = slices.Delete(w, end(w), end(w)+1)
			}
		}
	}
	names, seen := make([]string, len(paths)), map[string]bool{"": true}
	for i, w := range words {
		if names[i] = strings.Join(w, "/"); seen[names[i]] {
			return paths
		}
		seen[names[i]] = true
	}
	return names
}

func tellingParts(path string) (parts []string) {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	dir, base := filepath.Split(path)
	sample, isMatrix := prefix(base, ofCounts)
	if base = unpacked(base); !isMatrix {
		sample = strings.TrimSuffix(base, filepath.Ext(base))
	}
	for _, part := range append(strings.Split(filepath.ToSlash(dir), "/"), sample) {
		name, _ := ParseStock(part)
		if part = strings.Trim(name.Sample, "_-. "); part != "" && part != "outs" {
			parts = append(parts, part)
		}
	}
	return parts
}
