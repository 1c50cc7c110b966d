package report

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/run"
)

// isPath tells a file's name with a folder from other text with a slash, such as km/h.
func isPath(text string) bool {
	first, _, hasFolder := strings.Cut(filepath.ToSlash(text), "/")
	if !hasFolder {
		return false
	}
	info, err := os.Stat(first)
	return first == "" || first == "~" || strings.ContainsAny(first, ":*?") || err == nil && info.IsDir()
}

var flagName = run.Pattern(`^(--[\w-]+=|-[a-zA-Z]=?)?@?`)

// pathsIn returns the names with folders in a command line: whole words, the values
// of flags, and the @files in lists of columns.
func pathsIn(words []string) (paths []string) {
	for _, word := range words {
		for part := range strings.SplitSeq(word[len(flagName().FindString(word)):], ",@") {
			if isPath(part) {
				paths = append(paths, part)
			}
		}
	}
	return paths
}

var needsNoQuotes = run.Pattern(`^[\pL\pN_@%+=:,./-]+$`)

// commandLine writes words as a shell would read them, without folders.
func commandLine(words []string) string {
	const longest = 2000
	quoted := make([]string, len(words))
	for i, word := range words {
		for _, path := range pathsIn(words[i : i+1]) {
			word = strings.Replace(word, path, filepath.Base(path), 1)
		}
		if quoted[i] = word; !needsNoQuotes().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return figure.Shorten(strings.Join(quoted, " "), longest)
}
