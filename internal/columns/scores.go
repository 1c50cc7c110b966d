package columns

import (
	"slices"
	"strings"
)

// scorePrefixes has what the names of every method's scores start with. A prefix is
// true if nothing else is likely to be called so.
var scorePrefixes = map[string]bool{
	"PC": true, "PCo": true, "SV": true,
	"C": false, "Dim": false, "Part": false, "RC": false, "Z": false,
}

// IsScore reports whether a name is one that some method gives to a score.
func IsScore(name string) bool {
	prefix := strings.TrimRight(name, "0123456789")
	_, known := scorePrefixes[prefix]
	return known && prefix != name
}

// IsFirstScore reports whether a name is one that some method gives to its first score.
func IsFirstScore(name string) bool {
	prefix, first := strings.CutSuffix(name, "1")
	_, known := scorePrefixes[prefix]
	return first && known
}

// firstScore returns where the scores start in a table that a model wrote, or 0.
// The numbers before them were labels when it was written. Names that other tables use
// too count only if they follow a single number, and run in order to the end.
func firstScore(all []Column, numbers []int) int {
	for at, j := range numbers {
		if !IsFirstScore(all[j].Name) {
			continue
		}
		prefix := strings.TrimSuffix(all[j].Name, "1")
		if scorePrefixes[prefix] || at == 1 && all[numbers[0]].Name != "bias" &&
			slices.EqualFunc(all[j:], Numbered(prefix, len(all)-j), func(c Column, name string) bool { return c.Name == name }) {
			return j
		}
	}
	return 0
}
