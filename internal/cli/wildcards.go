package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// expandWildcards does for * and ? what Windows leaves to each program. Case does
// not matter, and brackets are plain characters. As in a Unix shell, a leading
// dot must be spelt out, and a pattern that matches nothing stays as it is.
func expandWildcards(args []string) (expanded []string) {
	for _, arg := range args {
		var found []string
		if _, err := os.Lstat(arg); err != nil && strings.ContainsAny(arg, "*?") {
			found, _ = filepath.Glob(globOf(arg)) // which is well formed
		}
		found = slices.DeleteFunc(found, func(name string) bool { return filepath.Base(name)[0] == '.' && filepath.Base(arg)[0] != '.' })
		if len(found) == 0 {
			found = []string{arg}
		}
		expanded = append(expanded, found...)
	}
	return expanded
}

// globOf returns a pattern in the syntax of [filepath.Glob].
func globOf(pattern string) string {
	volume := len(filepath.VolumeName(pattern))
	// The folders before the first wildcard are opened by name, not listed.
	dir, _ := filepath.Split(pattern[:volume+max(0, strings.IndexAny(pattern[volume:], "*?"))])
	var glob strings.Builder
	glob.WriteString(strings.ReplaceAll(dir, "[", "[[]"))
	for _, r := range pattern[len(dir):] {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); lower != upper || r == '[' {
			glob.WriteString("[" + string(lower) + string(upper) + "]")
		} else {
			glob.WriteRune(r)
		}
	}
	return glob.String()
}
