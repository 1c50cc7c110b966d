package h5data

import (
	"cmp"
	"fmt"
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
	low, high      float64 // a number outside these means no value, before factor and offset are applied
	remarks        []matrix.Remark
}

func (m meaning) scaled() bool { return m.factor != 1 || m.offset != 0 }

// invalid says which numbers lie outside the valid range, or "" if none does.
func (m meaning) invalid() string {
	var sides []string
	if !math.IsInf(m.low, -1) {
		sides = append(sides, fmt.Sprintf("below %.7g", m.low))
	}
	if !math.IsInf(m.high, 1) {
		sides = append(sides, fmt.Sprintf("above %.7g", m.high))
	}
	return strings.Join(sides, " or ")
}

// meant returns the values of an array as its attributes define them.
func (f *file) meant(o *hdf5.Object) (v values, remarks []matrix.Remark, err error) {
	m, err := f.meaningOf(o)
	if err != nil {
		return v, nil, err
	}
	if !m.scaled() && m.invalid() == "" && m.wrap == 0 {
		f.opts.NA = slices.Concat(f.opts.NA, m.codes)
		v, err = f.dense(o.Data)
		return v, m.remarks, err
	}
	element := matrix.Float64
	if stored := o.Data.Type.Number; stored.Kind == raw.Float && !m.scaled() {
		element = stored.Element()
	}
	if v, err = f.denseAs(o.Data, element); err == nil {
		v.Index = unpacked{v.Index, m, raw.Marks(m.codes, o.Data.Type.Number.Element())}
	}
	return v, m.remarks, err
}

func (f *file) meaningOf(o *hdf5.Object) (m meaning, err error) {
	unsigned, err := o.Text("_Unsigned")
	if err != nil {
		return m, f.fail(err)
	}
	if stored := o.Data.Type.Number; stored.Kind == raw.Signed && strings.EqualFold(unsigned, "true") {
		m.wrap = math.Ldexp(1, 8*stored.Size)
	}
	if err := f.findCodes(o, &m); err != nil {
		return m, err
	}
	if m.factor, err = f.numberIn(o, "scale_factor", 1); err != nil {
		return m, err
	}
	if m.offset, err = f.numberIn(o, "add_offset", 0); err != nil {
		return m, err
	}
	if m.low, m.high, err = f.validRange(o, m); m.invalid() != "" {
		m.remarks = append(m.remarks, matrix.Decision.Remark("code-from-file", "%s: a stored number %s means no value, as the array's valid range says; Options.Real all keeps such numbers", f.in.Name, m.invalid()))
	}
	if m.scaled() {
		m.remarks = append(m.remarks, matrix.Decision.Remark("unpacked", "%s: the stored numbers are multiplied by %g and %g is added, as the array's scale_factor and add_offset say", f.in.Name, m.factor, m.offset))
	}
	return m, err
}

// defaultFills are what netCDF stores for no value in an array that has no _FillValue.
// Its guide says to assume none for bytes, whose range is too small to spare one.
var defaultFills = map[string]float64{
	"int16": -32767, "uint16": 65535, "int32": -2147483647, "uint32": 4294967295, "int64": -9223372036854775806, "uint64": 18446744073709551614,
	"float32": 0x1.ep122, "float64": 0x1.ep122,
}

// findCodes lists the stored numbers that mean no value.
func (f *file) findCodes(o *hdf5.Object, m *meaning) error {
	add := func(code float64, reason string) {
		if text := strconv.FormatFloat(code, 'g', -1, 64); !math.IsNaN(code) && !slices.Contains(m.codes, text) {
			m.codes = append(m.codes, text)
			m.remarks = append(m.remarks, matrix.Decision.Remark("code-from-file", "%s: %s means no value, as %s", f.in.Name, text, reason))
		}
	}
	for _, name := range []string{"_FillValue", "missing_value"} { // the latter may list several
		codes, _, err := f.numbersIn(o, name)
		if err != nil {
			return err
		}
		text, err := o.Text(name)
		if err != nil {
			return f.fail(err)
		}
		if code, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
			codes = append(codes, code)
		}
		for _, code := range codes {
			add(code, "the array's "+name+" says")
		}
	}
	fill, known := defaultFills[o.Data.Type.String()]
	if !known || m.wrap != 0 || slices.Contains(raw.Marks(f.opts.Real, matrix.Float64), fill) {
		return nil
	}
	own, err := o.AttrNames()
	global, rootErr := f.root.AttrNames()
	if netCDF := slices.Contains(global, "_NCProperties") || slices.Contains(own, "_Netcdf4Coordinates"); netCDF && !slices.Contains(own, "_FillValue") {
		add(fill, "it does in any netCDF array of this type that has no _FillValue")
	}
	return f.fail(cmp.Or(err, rootErr))
}

// validRange returns the least and the greatest stored number that is a value. They
// are infinite unless the attributes plainly bound the stored numbers: some writers
// give a packed array's range in the units of its values, or one that its type cannot hold.
func (f *file) validRange(o *hdf5.Object, m meaning) (low, high float64, err error) {
	stored, ends := o.Data.Type.Number, [2]float64{math.Inf(-1), math.Inf(1)}
	low, high = ends[0], ends[1]
	if slices.Contains(f.opts.Real, "all") {
		return low, high, nil
	}
	for _, attribute := range []struct {
		name string
		ends []float64
	}{{"valid_min", ends[:1]}, {"valid_max", ends[1:]}, {"valid_range", ends[:]}} {
		given, a, err := f.numbersIn(o, attribute.name)
		if err != nil {
			return low, high, err
		} else if len(given) != len(attribute.ends) {
			continue
		}
		for i, end := range given {
			switch {
			case stored.Kind != raw.Float && m.scaled() && a.Type.Class == hdf5.Float,
				stored.Kind == raw.Signed && m.wrap == 0 && end >= math.Ldexp(1, 8*stored.Size-1):
				return low, high, nil
			case stored.Element() == matrix.Float32:
				end = float64(float32(end))
			case end < 0:
				end += m.wrap
			}
			attribute.ends[i] = end
		}
	}
	if ends[0] <= ends[1] {
		low, high = ends[0], ends[1]
	}
	return low, high, nil
}

// numbersIn returns the values of an attribute, if it holds a few numbers, and the attribute or nil.
func (f *file) numbersIn(o *hdf5.Object, name string) (values []float64, a *hdf5.Array, err error) {
	const most = 100
	a, err = o.Attr(name)
	if err == nil && a != nil && a.Len() <= most && a.Type.Numeric() {
		values = make([]float64, a.Len())
		err = hdf5.Read(f.ctx, a, values, 0, 1)
	}
	return values, a, f.fail(err)
}

// numberIn returns the value of an attribute that must be one number, if it is there.
func (f *file) numberIn(o *hdf5.Object, name string, otherwise float64) (float64, error) {
	values, a, err := f.numbersIn(o, name)
	switch {
	case err != nil || a == nil:
		return otherwise, err
	case len(values) != 1 || values[0]*0 != 0:
		return otherwise, f.in.Errorf("the %s of %s is not one finite number, so its values are unknown; save the array unpacked", name, o.Path)
	}
	return values[0], nil
}

// unpacked is an index of dense rows of floats, whose stored numbers it turns into values.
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
	switch d := b.Values.(type) {
	case *matrix.Dense[float32]:
		unpack(d.Data, u)
	case *matrix.Dense[float64]:
		unpack(d.Data, u)
	}
	return b, nil
}

func unpack[T matrix.Float](data []T, u unpacked) {
	dataset.Blank(data, u.missing)
	for i := range data {
		stored := float64(data[i])
		if stored < 0 {
			stored += u.wrap
		}
		if stored < u.low || stored > u.high {
			stored = math.NaN()
		}
		data[i] = T(float64(stored*u.factor) + u.offset) // never fused, so that every CPU agrees
	}
}
