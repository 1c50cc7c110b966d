// Package npy reads and writes NumPy's .npy format, versions 1.0 to 3.0.
package npy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/eckart-go/eckart/internal/fitted/npyheader"
	"github.com/eckart-go/eckart/internal/formats/raw"
)

// TypeOf returns the array's type, if that is one of real numbers.
func TypeOf(h npyheader.Header) (raw.Type, error) {
	code := strings.TrimLeft(h.Descr, "<>|=")
	switch code {
	case "f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1":
		big := h.Descr[0] == '>' || h.Descr[0] != '<' && raw.BigHost
		return raw.Type{Kind: raw.Kind(code[0]), Size: int(code[1] - '0'), Big: big}, nil
	case "f12", "f16":
		return raw.Type{}, errors.New("it holds long doubles, whose layout differs between machines; save it with .astype(float)")
	}
	problem := fmt.Sprintf("values of the unknown type %.20q", h.Descr)
	switch (code + " ")[0] {
	case 'c':
		problem = "complex numbers, and only real ones can be analysed; save its real part or its magnitude"
	case 'O':
		problem = "pickled Python objects, not plain numbers; save it with .astype(float)"
	case '[':
		problem = "records (a structured array), not a matrix; save what numpy.lib.recfunctions.structured_to_unstructured makes of it"
	case 'U', 'S':
		problem = "text, not numbers; save it with .astype(float)"
	case 'M', 'm':
		problem = "dates or durations, not plain numbers; save it with .astype(float)"
	}
	return raw.Type{}, errors.New("it holds " + problem)
}

// Descr returns NumPy's name for a type.
func Descr(t raw.Type) string {
	order := '<'
	if t.Size == 1 {
		order = '|'
	} else if t.Big {
		order = '>'
	}
	return fmt.Sprintf("%c%c%d", order, t.Kind, t.Size)
}
