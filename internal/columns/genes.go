package columns

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/matrix"
)

// GeneList is the names of some columns, with what their file said of its genes, if anything.
type GeneList struct {
	Names []string
	*matrix.Genes
}

// RenameGenes returns the names of have, changed so that each gene is called as in want.
// Each file numbers the genes that share a symbol in its own order, so equal names need
// not mean the same gene. IDs settle it, and without them the lists must be in one
// order. It fails if that leaves one of needed in doubt. IDs also pair unequal names.
func RenameGenes(want, have GeneList, needed []string) ([]string, error) {
	if want.Names == nil || have.Names == nil || slices.Equal(want.Names, have.Names) && (want.Genes == nil || have.Genes == nil || maps.Equal(want.IDs, have.IDs)) {
		return have.Names, nil
	}
	wanted, held := want.namesakes(), have.namesakes()
	byID, renamed := shareIDs(want, have), map[string]string{}
	wantRepeats, haveRepeats := want.repeats(), have.repeats()
	for symbol, own := range held {
		if theirs := wanted[symbol]; byID && want.identifies(theirs) && have.identifies(own) {
			repeated := wantRepeats[symbol]+haveRepeats[symbol] > 0 || want.isNumbered(symbol) || have.isNumbered(symbol)
			matchIDs(want, have, theirs, own, repeated, renamed)
			delete(held, symbol)
		}
	}
	ordered := sameOrder(want.Names, have.Names)
	for _, name := range needed {
		symbol := stem(name)
		if wantRepeats[symbol]+haveRepeats[symbol] == 0 || held[symbol] == nil || wanted[symbol] == nil {
			continue
		}
		if !ordered || want.Genes != nil && have.Genes != nil && wantRepeats[symbol] != haveRepeats[symbol] {
			return nil, matrix.ShapeErrorf("several genes are called %q, and it cannot be told which is which: the lists of genes differ, and have no IDs in common for these; "+
				"give the genes their IDs (in an .h5ad, the column gene_ids of var) or names of their own, or leave them out of the fit with Options.Exclude", symbol)
		}
	}
	matchOtherNames(want, have, renamed)
	if len(renamed) == 0 {
		return have.Names, nil
	}
	names := slices.Clone(have.Names)
	for j, name := range names {
		if other, ok := renamed[name]; ok {
			names[j] = other
		}
	}
	return names, nil
}

// matchIDs notes the new names of own, whose stem is that of theirs. A gene with
// an unknown ID gives up a repeated name. It keeps any other, since a new release
// of a catalogue changes some IDs.
func matchIDs(want, have GeneList, theirs, own []string, repeated bool, renamed map[string]string) {
	names := make(map[string]string, len(theirs))
	for _, name := range theirs {
		names[want.id(name)] = name
	}
	taken := make(map[string]bool, len(theirs))
	for _, name := range own {
		if other, ok := names[have.id(name)]; ok {
			if taken[other] = true; other != name {
				renamed[name] = other
			}
		}
	}
	for _, name := range own {
		if _, known := names[have.id(name)]; !known && (repeated && want.IDs[name] != "" || taken[name]) {
			renamed[name] = name + " (" + have.IDs[name] + ")"
		}
	}
}

// matchOtherNames notes the new names of the genes that want has only under another name:
// one of the lists names them by their IDs, or a symbol has changed. That takes IDs which
// mean the same on both sides, as the numbers of rows would not.
func matchOtherNames(want, have GeneList, renamed map[string]string) {
	unpaired := make(map[string]bool, len(want.Names))
	for _, name := range want.Names {
		unpaired[name] = true
	}
	var strangers []string
	agreeing := 0
	for _, name := range have.Names {
		if now := cmp.Or(renamed[name], name); unpaired[now] {
			if delete(unpaired, now); have.id(name) == want.id(now) {
				agreeing++
			}
		} else {
			strangers = append(strangers, name)
		}
	}
	theirs, changed := want.byID(slices.Collect(maps.Keys(unpaired))), map[string]string{}
	for id, own := range have.byID(strangers) {
		switch {
		case len(own) != 1 || len(theirs[id]) != 1:
		case withoutVersion(own[0]) == id || withoutVersion(theirs[id][0]) == id:
			renamed[own[0]] = theirs[id][0]
		default:
			changed[own[0]] = theirs[id][0]
		}
	}
	if agreeing > 2*len(changed) {
		maps.Copy(renamed, changed)
	}
}

// byID groups some names by their IDs. A name without one may be an ID itself.
func (l GeneList) byID(names []string) map[string][]string {
	groups := make(map[string][]string, len(names))
	for _, name := range names {
		id := cmp.Or(l.id(name), withoutVersion(name))
		groups[id] = append(groups[id], name)
	}
	return groups
}

// repeats counts the genes of each stem that share their symbol with another.
func (l GeneList) repeats() map[string]int {
	if l.Genes == nil {
		return nil
	}
	counts := make(map[string]int, len(l.Repeated))
	for symbol, n := range l.Repeated {
		counts[stem(symbol)] += n
	}
	return counts
}

// isNumbered reports whether the file had numbered a symbol's genes itself, as scanpy does.
func (l GeneList) isNumbered(symbol string) bool {
	return l.IDs[symbol] != "" && l.IDs[symbol+"-1"] != ""
}

// stem returns a name without any numbers such as -1 at its end. Genes with one
// stem may be namesakes, or have symbols such as NKX2-1 and NKX2-5.
func stem(name string) string {
	for {
		at := strings.LastIndexByte(name, '-')
		if at < 1 || at == len(name)-1 || strings.Trim(name[at+1:], "0123456789") != "" {
			return name
		}
		name = name[:at]
	}
}

// namesakes groups the names by their stems.
func (l GeneList) namesakes() map[string][]string {
	groups := make(map[string][]string, len(l.Names))
	for _, name := range l.Names {
		groups[stem(name)] = append(groups[stem(name)], name)
	}
	return groups
}

// id returns a gene's ID, or "".
func (l GeneList) id(name string) string {
	if l.Genes == nil {
		return ""
	}
	return withoutVersion(l.IDs[name])
}

// IsEnsemblID reports whether a name starts as Ensembl's IDs do, such as ENSMUSG00000051951.
func IsEnsemblID(name string) bool {
	return strings.HasPrefix(name, "ENS") && strings.ContainsAny(name, "0123456789")
}

// withoutVersion drops what follows the dot of an Ensembl ID.
func withoutVersion(id string) string {
	if at := strings.LastIndexByte(id, '.'); at > 0 && IsEnsemblID(id) && strings.Trim(id[at+1:], "0123456789") == "" {
		return id[:at]
	}
	return id
}

// identifies reports whether each of the names has an ID of its own.
func (l GeneList) identifies(names []string) bool {
	seen := map[string]bool{"": true}
	for _, name := range names {
		if seen[l.id(name)] {
			return false
		}
		seen[l.id(name)] = true
	}
	return true
}

// shareIDs reports whether two lists take their IDs from one catalogue.
func shareIDs(a, b GeneList) bool {
	ids := make(map[string]bool, len(a.Names))
	for _, name := range a.Names {
		ids[a.id(name)] = true
	}
	return slices.ContainsFunc(b.Names, func(name string) bool { return b.id(name) != "" && ids[b.id(name)] })
}

// sameOrder reports whether the names that two lists share come in the same order.
func sameOrder(a, b []string) bool {
	places, _ := Pair(a, b, true)
	return slices.IsSorted(slices.DeleteFunc(places, func(place int) bool { return place < 0 }))
}
