package format

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/eckart-go/eckart/internal/formats/npz"
	"github.com/eckart-go/eckart/matrix"
)

// FileError reports a file that cannot be read or written.
type FileError struct {
	Name string // of the file, or of all that are read together if no one is at fault
	Err  error  // the cause, whose text names the file
}

func (e *FileError) Error() string { return e.Err.Error() }

func (e *FileError) Unwrap() error { return e.Err }

// ModelError reports a saved model or summary that was given as data.
type ModelError struct {
	Name string // of the file
	Kind string // as the file states it, such as "pca" or "summary"
}

func (e *ModelError) Error() string {
	return fmt.Sprintf("%s is a saved model or summary (of kind %.40q), not data", e.Name, e.Kind)
}

// typed makes an error that leaves the package one of those that it promises.
//
//nolint:errorlint // what an error is matters here, not what it wraps
func typed(name string, err error) error {
	switch own := err.(type) {
	case nil, *FileError, *ModelError, *matrix.OptionError:
		return err
	case *npz.ModelError:
		return &ModelError{Name: name, Kind: own.Kind}
	}
	for _, ending := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, ending) {
			return ending
		}
	}
	if err == io.EOF {
		return err
	}
	return &FileError{Name: name, Err: err}
}
