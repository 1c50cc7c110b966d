package h5data

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/hdf5"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/matrix"
)

// meaning is what the attributes of a netCDF array say of its stored numbers
// (CF Conventions, sections 2.5.1 and 8.1).
type meaning struct {
	codes          []string // the stored numbers that mean no value
	factor, offset float64
	wrap           float64 // what is added to a negative integer that is meant as unsigned
	remarks        []matrix.Remark
}

// meant returns the values of an array as its attributes define them.
func (f *file) meant(o *hdf5.Object) (v values, remarks []matrix.Remark, err error) {
	m, err := f.meaningOf(o)
	if err != nil {
		return v, nil, err
	}
	if m.factor == 1 && m.offset == 0 && m.wrap == 0 {
		f.opts.NA = slices.Concat(f.opts.NA, m.codes)
		v, err = f.dense(o.Data)
		return v, m.remarks, err
	}
	if v, err = f.denseAs(o.Data, matrix.Float64); err == nil {
		v.Index = unpacked{v.Index, m, raw.Marks(m.codes, o.Data.Type.Number.Element())}
	}
	return v, m.remarks, err
}

func (f *file) meaningOf(o *hdf5.Object) (m meaning, err error) {
	for _, name := range []string{"_FillValue", "missing_value"} { // the latter may list several
		codes, _, err := f.numbersIn(o, name)
		if err != nil {
			return m, err
		}
		for _, code := range codes {
			if text := strconv.FormatFloat(code, 'g', -1, 64); !math.IsNaN(code) && !slices.Contains(m.codes, text) {
				m.codes = append(m.codes, text)
				m.remarks = append(m.remarks, matrix.Decision.Remark("code-from-file", "%s: %s means no value, as the array's %s says", f.in.Name, text, name))
			}
		}
	}
	unsigned, err := o.Text("_Unsigned")
	if err != nil {
		return m, f.fail(err)
	}
	if stored := o.Data.Type.Number; stored.Kind == raw.Signed && strings.EqualFold(unsigned, "true") {
		m.wrap = math.Ldexp(1, 8*stored.Size)
	}
	if m.factor, err = f.numberIn(o, "scale_factor", 1); err != nil {
		return m, err
	}
	if m.offset, err = f.numberIn(o, "add_offset", 0); m.factor != 1 || m.offset != 0 {
		m.remarks = append(m.remarks, matrix.Decision.Remark("unpacked", "%s: the stored numbers are multiplied by %g and %g is added, as the array's scale_factor and add_offset say", f.in.Name, m.factor, m.offset))
	}
	return m, err
}

// numbersIn returns the values of an attribute, if it holds a few numbers.
func (f *file) numbersIn(o *hdf5.Object, name string) (values []float64, present bool, err error) {
	const most = 100
	a, err := o.Attr(name)
	if err == nil && a != nil && a.Len() <= most && a.Type.Numeric() {
		values = make([]float64, a.Len())
		err = hdf5.Read(f.ctx, a, values, 0, 1)
	}
	return values, a != nil, f.fail(err)
}

// numberIn returns the value of an attribute that must be one number, if it is there.
func (f *file) numberIn(o *hdf5.Object, name string, otherwise float64) (float64, error) {
	values, present, err := f.numbersIn(o, name)
	switch {
	case err != nil || !present:
		return otherwise, err
	case len(values) != 1 || values[0]*0 != 0:
		return otherwise, f.in.Errorf("the %s of %s is not one finite number, so its values are unknown; save the array unpacked", name, o.Path)
	}
	return values[0], nil
}

// unpacked is an index of dense float64 rows, whose stored numbers it turns into values.
type unpacked struct {
	matrix.Index
	meaning
	missing []float64
}

func (u unpacked) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	b, err := u.Index.ReadRows(from, to, buffer)
	if err != nil {
		return b, err
	}
	data := b.Values.(*matrix.Dense[float64]).Data
	dataset.Blank(data, u.missing)
	for i, stored := range data {
		if stored < 0 {
			stored += u.wrap
		}
		data[i] = float64(stored*u.factor) + u.offset // never fused, so that every CPU agrees
	}
	return b, nil
}
