package spark

import (
	"debug/elf"
	"errors"
	"slices"
)

// checkStatic refuses a Linux program that needs the libraries of the machine
// that built it. Any other file is left for the executors to judge.
func checkStatic(path string) error {
	program, err := elf.Open(path)
	if err != nil {
		return nil // it is for another system
	}
	defer program.Close()
	if slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return errors.New("the build of Eckart for the executors is linked dynamically, and may not run there; " +
			"build it with -tags netgo, or give Options.WorkerBinary a release's")
	}
	return nil
}
