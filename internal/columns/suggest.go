package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Suggest ends a message about an unknown name: with the names that are near
// it or, if none is, with the first names there are.
func Suggest(unknown string, names []string) string {
	near := Nearest(unknown, names)
	if near == nil {
		return "the names are " + List(names)
	}
	for i, name := range near {
		near[i] = fmt.Sprintf("%.60q", name)
	}
	return "did you mean " + strings.Join(near, " or ") + "?"
}

// Nearest returns up to three names that are near an unknown one, the nearest first.
func Nearest(unknown string, names []string) (nearest []string) {
	type candidate struct {
		name     string
		distance int
	}
	target := []rune(Fold(unknown))
	reach, words := 1+len(target)/4, strings.Fields(string(target))
	var near []candidate
	for _, name := range names {
		folded := Fold(name)
		if distance := editDistance(target, []rune(folded), reach); distance <= reach && distance < len(target) {
			near = append(near, candidate{name, distance})
		} else if len(target) > 2 && strings.Contains(folded, string(target)) {
			near = append(near, candidate{name, reach + 1})
		} else if len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(folded, word) }) {
			near = append(near, candidate{name, reach + 1 + len(name)}) // "Matrix, The (1999)" for "The Matrix"
		}
	}
	slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	for _, c := range near[:min(3, len(near))] {
		nearest = append(nearest, c.name)
	}
	return nearest
}

// List quotes the first few names and counts the rest.
func List(names []string) string {
	const shown, longest = 8, 60
	var quoted []string
	for _, name := range names[:min(shown, len(names))] {
		if letters := []rune(name); len(letters) > longest { // a file's name ends in its format
			name = string(letters[:longest/2]) + "..." + string(letters[len(letters)-longest/2+3:])
		}
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return list
}

// editDistance returns the Levenshtein distance, or any number above reach if
// that is larger.
func editDistance(a, b []rune, reach int) int {
	if len(a) > len(b)+reach || len(b) > len(a)+reach {
		return reach + 1
	}
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i, x := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j, y := range b {
			if x != y {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
