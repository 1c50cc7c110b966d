// Package kernel holds the inner loops, and is the only package that knows the
// CPU. One [Table] for each CPU gives all its kernels and block sizes.
//
// A table starts as a copy of the one that it builds on, and replaces what its
// CPU does better. All lead back to the portable table, so a kernel that a CPU
// lacks is its portable twin. Kernels that share a block size are replaced
// together with it.
package kernel

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Table holds all the kernels and block sizes of one CPU.
type Table struct {
	Name    string // a level, and after a plus any variant of it
	Float64 Products[float64]
	Float32 Products[float32]
	Bytes   Bytes
	Narrow  Narrow
	Skinny  Skinny
	Sliced  Sliced
	Single  Single
	Factor  Factor
	Reflect Reflect
	Secular Secular
	Neural  Neural
	Digits  Digits

	Pairwise Pairwise
	Packed64 Packed[float64]
	Packed32 Packed[float32]
}

// processor says when a table can run, and what it holds.
type processor struct {
	name   string
	base   *processor   // nil for the portable one
	needs  []*bool      // the extensions that its assembly uses, beyond those of base
	fill   func(*Table) // replaces entries of the table of base
	slower bool         // than base, on this CPU
}

func (p *processor) runs() bool {
	return p == nil || p.base.runs() && !slices.ContainsFunc(p.needs, func(has *bool) bool { return !*has })
}

func (p *processor) table() *Table {
	if p == nil {
		return new(Table)
	}
	t := p.base.table()
	t.Name = p.name
	p.fill(t)
	return t
}

// Variable is the environment variable that forces a lower level.
const Variable = "ECKART_KERNEL"

// Active is the table that the program uses. It is chosen at the start.
var Active, activeErr = choose(os.Getenv(Variable))

// Name returns the name of the active table as [Variable] takes it, without
// its variant.
func Name() string { return level(Active.Name) }

// Err reports a value of [Variable] that was ignored because this build or
// this CPU lacks that level.
func Err() error { return activeErr }

func level(name string) string {
	name, _, _ = strings.Cut(name, "+")
	return name
}

// choose returns the fastest table of the requested level, or else of any.
func choose(requested string) (*Table, error) {
	var levels []string
	for _, p := range slices.Backward(processors) {
		if !p.runs() || p.slower {
			continue
		}
		if requested == "" || requested == level(p.name) {
			return p.table(), nil
		}
		levels = slices.Insert(levels, 0, level(p.name))
	}
	best, _ := choose("")
	return best, fmt.Errorf("%s is %q, but the kernels available here are %v", Variable, requested, slices.Compact(levels))
}

// Supported returns every table that can run here.
func Supported() []*Table {
	var tables []*Table
	for _, p := range processors {
		if p.runs() {
			tables = append(tables, p.table())
		}
	}
	return tables
}
