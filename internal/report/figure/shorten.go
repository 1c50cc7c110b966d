package figure

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Shorten makes users' text fit to show: on one line, unable to turn the text
// around it, and cut to at most n characters. The cut is in the middle, because
// long names often differ only at their ends. The result holds on to none of s.
func Shorten(s string, n int) string {
	tail := n / 3
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) { // the usual case, made fast
		if len(s) <= n {
			return strings.Clone(s)
		}
		return s[:n-tail-1] + "…" + s[len(s)-tail:]
	}
	runes := []rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s))
	if len(runes) <= n {
		return string(runes)
	}
	return string(runes[:n-tail-1]) + "…" + string(runes[len(runes)-tail:])
}

// ShortenAll is [Shorten] for names that must stay distinct. Those that would
// become alike keep the place where they differ, or failing that are numbered.
func ShortenAll(names []string, n int) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = Shorten(name, n)
	}
	for _, alike := range clashes(names, short) {
		whole := make([][]rune, len(alike))
		for at, i := range alike {
			whole[at] = []rune(Shorten(names[i], len(names[i])))
		}
		shared, head := sharedStart(whole), n/3
		for at, i := range alike {
			from := max(head, shared-n/4)
			if to := min(len(whole[at]), from+n-head-2); from < to {
				short[i] = string(whole[at][:head]) + "…" + string(whole[at][from:to]) + strings.Repeat("…", min(1, len(whole[at])-to))
			}
		}
	}
	numbers := map[string]int{}
	for _, alike := range clashes(names, short) {
		for _, i := range alike {
			if numbers[names[i]] == 0 {
				numbers[names[i]] = len(numbers) + 1
			}
			suffix := fmt.Sprint(" #", numbers[names[i]])
			short[i] = Shorten(short[i], max(1, n-len(suffix))) + suffix
		}
	}
	return short
}

// clashes returns the sets of names that are alike only once they are short.
func clashes(names, short []string) (sets [][]int) {
	members := map[string][]int{}
	for i, text := range short {
		members[text] = append(members[text], i)
	}
	for i, text := range short {
		if set := members[text]; set[0] == i && slices.ContainsFunc(set, func(j int) bool { return names[j] != names[i] }) {
			sets = append(sets, set)
		}
	}
	return sets
}

func sharedStart(texts [][]rune) int {
	n := len(texts[0])
	for _, text := range texts {
		same := 0
		for same < min(n, len(text)) && text[same] == texts[0][same] {
			same++
		}
		n = same
	}
	return n
}

// fit shortens names to a width, at the small size.
func fit(width float64, names ...string) []string {
	const shortest = 6
	longest := shortest
	for _, name := range names {
		longest = min(80, max(longest, utf8.RuneCountInString(name)))
	}
	cut := sort.Search(longest-shortest, func(cut int) bool {
		return !slices.ContainsFunc(ShortenAll(names, longest-cut), func(name string) bool { return textWidth(name) > width })
	})
	return ShortenAll(names, longest-cut)
}
