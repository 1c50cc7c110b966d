package cli

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/eckart-go/eckart/internal/formats/source"
)

// axis is the rows of a matrix, or its columns, as a person calls them. Without
// names they are called by their indices, from 0.
type axis struct {
	noun          string
	size          int
	names, titles []string
	// ways holds where each text leads, from the strictest reading on.
	ways [4]func() map[string][]int
}

func newAxis(noun string, size int, names, titles []string) *axis {
	x := &axis{noun: noun, size: size, names: names, titles: titles}
	for way, texts := range [][]string{names, titles, names, titles} {
		x.ways[way] = sync.OnceValue(func() map[string][]int {
			index := make(map[string][]int, len(texts))
			for i, text := range texts {
				if text = axisKey(way, text); text != "" {
					index[text] = append(index[text], i)
				}
			}
			return index
		})
	}
	return x
}

func axisKey(way int, text string) string {
	if way >= 2 {
		return source.Fold(text)
	}
	return text
}

func (x *axis) name(i int) string {
	if x.names == nil {
		return strconv.Itoa(i)
	}
	return x.names[i]
}

// entry is a row or a column in JSON; embed it.
type entry struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	Index int    `json:"index"`
}

func (x *axis) entry(i int) entry {
	e := entry{Name: x.name(i), Index: i}
	if x.titles != nil {
		e.Title = x.titles[i]
	}
	return e
}

// String returns the title, or else the name.
func (e entry) String() string {
	if e.Title != "" {
		return e.Title
	}
	return e.Name
}

// named returns what has text as its name or title, or -1. Unless exact, case
// and surrounding spaces need not agree.
func (x *axis) named(text string, exact bool) (int, error) {
	ways := x.ways[:]
	if exact {
		ways = ways[:1]
	}
	for way, index := range ways {
		found := index()[axisKey(way, text)]
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) == 0 {
			continue
		}
		if way == 0 {
			return 0, fmt.Errorf("%s are named %q; give each its own name in the data", counted(len(found), x.noun), text)
		}
		candidates := make([]string, len(found))
		for at, i := range found {
			candidates[at] = x.name(i)
		}
		return 0, fmt.Errorf("%q could be any of the %ss %s; give the exact name", text, x.noun, source.List(candidates))
	}
	return -1, nil
}

// find is named for what a person typed, with an error that offers the nearest.
func (x *axis) find(text string) (int, error) {
	if x.names == nil {
		i, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || i < 0 || i >= x.size {
			return 0, fmt.Errorf("there is no %s %q; the %ss have no names, so give an index from 0 to %d", x.noun, text, x.noun, x.size-1)
		}
		return i, nil
	}
	i, err := x.named(text, false)
	if err != nil || i >= 0 {
		return i, err
	}
	var known []string
	for _, texts := range [][]string{x.titles, x.names} {
		for _, text := range texts {
			if text != "" {
				known = append(known, text)
			}
		}
	}
	return 0, fmt.Errorf("there is no %s %q; %s", x.noun, text, source.Suggest(text, known))
}

// align returns where each of another file's n rows or columns is on this axis,
// or -1 if it is new, and how many are not. IDs must be exact, because they can
// differ by case alone. Without names on both sides, positions decide.
func (x *axis) align(names []string, n int, ids bool) (to []int, shared int, err error) {
	to = make([]int, n)
	if names == nil || x.names == nil {
		if n != x.size {
			return nil, 0, fmt.Errorf("it has %s and the model has %d, and without names on both sides they cannot be matched", counted(n, x.noun), x.size)
		}
		for i := range to {
			to[i] = i
		}
		return to, n, nil
	}
	taken := map[int]string{}
	for at, name := range names {
		if to[at], err = x.named(name, ids); err != nil {
			return nil, 0, err
		}
		if to[at] < 0 {
			continue
		}
		if other, twice := taken[to[at]]; twice {
			return nil, 0, fmt.Errorf("%q and %q are the same %s of the model; keep one", other, name, x.noun)
		}
		taken[to[at]] = name
	}
	return to, len(taken), nil
}
