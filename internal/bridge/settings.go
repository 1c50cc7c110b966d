package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

// settings are values for the fields of an options struct, by their names in
// snake case. They are found by reflection, so a new field needs no work here.
type settings map[string]json.RawMessage

// has reports whether a field is given, by its name in Go.
func (s settings) has(field string) bool {
	value, given := s[snake(field)]
	return given && string(value) != "null"
}

// reserved are the fields that a request sets in another way, or not at all.
var reserved = []string{"Threads", "Memory", "Expect", "Stdin", "OnePass"}

// field is a field of an options struct, with its name in Go.
type field struct {
	reflect.Value
	name string
}

// fieldsOf lists the fields that can be set. Those of an inner struct, such as
// Preprocess, stand beside the others.
func fieldsOf(options reflect.Value) map[string]field {
	all := map[string]field{}
	for f, value := range options.Fields() {
		switch kind := value.Kind(); {
		case !f.IsExported() || kind == reflect.Func || slices.Contains(reserved, f.Name):
		case kind == reflect.Struct:
			inner := fieldsOf(value)
			maps.Copy(inner, all)
			all = inner
		default:
			all[snake(f.Name)] = field{value, f.Name}
		}
	}
	return all
}

// snake turns RankTol into rank_tol, and TFIDF into tfidf.
func snake(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) && !unicode.IsUpper(rune(name[i-1])) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// apply sets the fields of *options.
func apply[O any](s settings, options *O) error {
	if len(s) == 0 {
		return nil
	}
	fields := fieldsOf(reflect.ValueOf(options).Elem())
	for _, name := range slices.Sorted(maps.Keys(s)) {
		f, known := fields[name]
		if !known {
			return unknownOption{fmt.Errorf("there is no option %q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))}
		}
		if err := f.set(s[name]); is[*json.UnmarshalTypeError](err) {
			return matrix.OptionErrorf(f.name, "%s is not %s", s[name], expected(f.Type()))
		} else if errors.Is(err, errSign) {
			return matrix.OptionErrorf(f.name, "%s is unknown; give largest or first", s[name])
		} else if err != nil {
			return err
		}
	}
	return nil
}

type unknownOption struct{ error }

var (
	signs   = []string{matrix.SignLargest: `"largest"`, matrix.SignFirst: `"first"`}
	errSign = errors.New("unknown sign")
)

func (f field) set(value json.RawMessage) error {
	t := f.Type()
	switch number := len(bytes.TrimLeft(value, "-0123456789")) < len(value); {
	case string(value) == "null":
		return nil
	case t == reflect.TypeFor[matrix.Sign]():
		sign := slices.Index(signs, string(value))
		if f.SetInt(int64(sign)); sign < 0 {
			return errSign
		}
		return nil
	case t.Implements(reflect.TypeFor[model.Content]()):
		return f.setModel(value)
	case t.Kind() == reflect.Slice:
		var items []json.RawMessage
		if json.Unmarshal(value, &items) != nil {
			items = []json.RawMessage{value}
		}
		f.Set(reflect.MakeSlice(t, len(items), len(items)))
		for i, item := range items {
			if err := (field{f.Index(i), f.name}).set(item); err != nil {
				return err
			}
		}
		return nil
	case t.Kind() == reflect.String && number: // such as na=-200 or sheet=2
		f.SetString(string(value))
		return nil
	case t.Kind() == reflect.String && (string(value) == "true" || string(value) == "false") && f.name == "Header":
		f.SetString(map[string]string{"true": "yes", "false": "no"}[string(value)])
		return nil
	}
	return json.Unmarshal(value, f.Addr().Interface())
}

// setModel takes the handle of a model, or the name of its file.
func (f field) setModel(value json.RawMessage) error {
	var h Handle
	var name string
	var content model.Content
	if json.Unmarshal(value, &h) == nil {
		content = finished(h).content
	} else if json.Unmarshal(value, &name) == nil {
		saved, err := model.ReadFile(name)
		if err != nil {
			return err
		}
		content = saved.Content
	}
	if content == nil || !reflect.TypeOf(content).AssignableTo(f.Type()) {
		return matrix.OptionErrorf(f.name, "give a model of the same kind, or the name of its file")
	}
	f.Set(reflect.ValueOf(content))
	return nil
}

func expected(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return expected(t.Elem()) + ", or a list of such"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text"
	case reflect.Float64:
		return "a number"
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return "a whole number within range"
	}
	return "of its type"
}
