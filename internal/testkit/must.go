package testkit

import (
	"bytes"
	"io"
)

// Must returns a value, and panics if there is an error with it.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Saved returns the file of a model.
func Saved(model interface{ Save(io.Writer) error }) []byte {
	var file bytes.Buffer
	return Must(&file, model.Save(&file)).Bytes()
}
