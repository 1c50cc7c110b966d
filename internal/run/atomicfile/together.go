package atomicfile

import (
	"errors"
	"fmt"
	"os"
	"slices"
)

// Staged is an output that is flushed, and the function that puts it in its place.
type Staged struct {
	Name   string
	Commit func() error
}

// CommitAll commits outputs in turn. If one fails, it brings back the files that
// the others replaced. The error names any for which that was not possible, as
// on a file system without hard links.
func CommitAll(outputs []Staged) error {
	type change struct {
		name string
		undo func() error
	}
	var made []change
	for i, output := range outputs {
		target, older, err := inspect(output.Name)
		undo := func() error { return os.RemoveAll(target) }
		if older != nil && target != "" && i < len(outputs)-1 {
			kept := beside(target)
			linkErr := os.Link(target, kept)
			defer os.Remove(kept)
			undo = func() error { return errors.Join(linkErr, os.Rename(kept, target)) }
		}
		if err != nil {
			err = failure(output.Name, err)
		} else {
			err = output.Commit()
		}
		if err != nil {
			for _, c := range slices.Backward(made) {
				if c.undo() != nil {
					err = fmt.Errorf("%w; %s was written all the same", err, c.name)
				}
			}
			return err
		}
		if target != "" {
			made = append(made, change{output.Name, undo})
		}
	}
	return nil
}
