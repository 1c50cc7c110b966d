package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"syscall"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// reply is the answer to a request.
type reply struct {
	Values  map[string]json.RawMessage `json:"values"`
	Arrays  []array                    `json:"arrays"`
	Remarks []remark                   `json:"remarks"`
	Error   *failure                   `json:"error,omitempty"`
}

// array is an output in row-major order.
type array struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Shape  []int  `json:"shape"`
	pieces [][]byte
}

type remark struct {
	Code  string `json:"code"`
	Level string `json:"level"`
	Text  string `json:"text"`
}

type failure struct {
	Kind     string    `json:"kind"`
	Text     string    `json:"text"`
	Errno    int       `json:"errno,omitempty"`
	Readings []reading `json:"readings,omitempty"`
}

type reading struct {
	If  string `json:"if"`
	Use string `json:"use"`
}

// setValue adds a value to a reply. Floats go by [reply.setFloat], as JSON has no NaN.
func setValue[T int | bool | ~string | []string](r *reply, name string, value T) {
	r.Values[name], _ = json.Marshal(value) // these types cannot fail
}

func (r *reply) setFloat(name string, value float64) {
	r.Arrays = append(r.Arrays, array{name, "f8", []int{}, [][]byte{scratch.Bytes([]float64{value})}})
}

// typeName returns NumPy's name for a type.
func typeName[T scratch.Scalar]() string {
	kind := 'u'
	if one := T(1); one/2 != 0 {
		kind = 'f'
	} else if -one < 0 {
		kind = 'i'
	}
	return fmt.Sprintf("%c%d", kind, scratch.SizeOf[T]())
}

func setVector[T scratch.Scalar](r *reply, name string, values []T) {
	r.Arrays = append(r.Arrays, array{name, typeName[T](), []int{len(values)}, [][]byte{scratch.Bytes(values)}})
}

// setDense adds a matrix, unless it is nil.
func (r *reply) setDense(name string, m *matrix.Dense[float64]) {
	if m == nil {
		return
	}
	a := array{Name: name, Type: "f8", Shape: []int{m.Rows, m.Cols}}
	if m.Stride == m.Cols {
		a.pieces = [][]byte{scratch.Bytes(m.Data[:m.Rows*m.Cols])}
	}
	for i := 0; i < m.Rows && m.Stride != m.Cols; i++ {
		a.pieces = append(a.pieces, scratch.Bytes(m.Row(i)))
	}
	r.Arrays = append(r.Arrays, a)
}

func (r *reply) say(remarks []matrix.Remark) {
	for _, said := range remarks {
		level := string(said.Level)
		if said.Level == matrix.Warning {
			level = "warning"
		}
		r.Remarks = append(r.Remarks, remark{said.Code, level, said.String()})
	}
}

// outputs returns the reply as JSON, and then its arrays.
func (r *reply) outputs(err error) [][][]byte {
	if err != nil {
		clear(r.Values)
		r.Arrays, r.Error = r.Arrays[:0], describe(err)
	}
	text, _ := json.Marshal(r) // it holds only text, integers and valid JSON
	all := [][][]byte{{text}}
	for _, a := range r.Arrays {
		all = append(all, a.pieces)
	}
	return all
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func describe(err error) *failure {
	f := &failure{Kind: "data", Text: err.Error()}
	errno, system := errors.AsType[syscall.Errno](err)
	ambiguity, ambiguous := errors.AsType[*matrix.AmbiguityError](err)
	cell, inCell := errors.AsType[*matrix.CellError](err)
	switch {
	case errors.Is(err, context.Canceled):
		f.Kind = "cancelled"
	case par.IsFault(err):
		f.Kind, f.Text = "system", "the data's memory cannot be read; if it is a mapped file, that was cut short"
	case is[*par.Panic](err):
		f.Kind = "internal"
	case is[*matrix.MemoryError](err):
		f.Kind = "memory"
	case is[*matrix.AccuracyError](err):
		f.Kind = "accuracy"
	case ambiguous:
		f.Kind = "ambiguity"
		for _, r := range ambiguity.Readings {
			f.Readings = append(f.Readings, reading(r))
		}
	case is[*matrix.OptionError](err), is[unknownOption](err):
		f.Kind = "option"
	case is[*matrix.ModelError](err), is[*format.ModelError](err):
		f.Kind = "model"
	case inCell && math.IsNaN(cell.Value):
		f.Kind = "missing"
	case errors.Is(err, fs.ErrNotExist):
		f.Kind, f.Errno = "system", int(syscall.ENOENT)
	case system, errors.Is(err, format.ErrChanged):
		f.Kind, f.Errno = "system", int(errno)
	}
	return f
}
