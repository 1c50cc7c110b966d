package parquet

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/matrix"
)

// valueType says what a column's stored values mean.
type valueType struct {
	class             columnar.Class
	element           matrix.Element
	unsigned, decimal bool
	bits              int // of a stored integer
	scale             int
	tick              time.Duration  // the unit of a date or time, or 0
	layout            string         // of a date or time
	zone              *time.Location // of a time, if not UTC
}

const (
	clockLayout = "15:04:05.999999999"
	stampLayout = time.DateOnly + " " + clockLayout
	day         = 24 * time.Hour
)

func typeOf(e format.SchemaElement) valueType {
	t := valueType{class: columnar.Text}
	switch e.Type.V {
	case format.Boolean:
		t.class = columnar.Flag
	case format.Int32:
		t.class, t.bits = columnar.Integer, 32
	case format.Int64:
		t.class, t.bits = columnar.Integer, 64
	case format.Float:
		t.class, t.element = columnar.Real, matrix.Float32
	case format.Double:
		t.class = columnar.Real
	}
	timed := func(tick time.Duration, layout string) valueType {
		return valueType{class: columnar.Text, tick: tick, layout: layout}
	}
	ticks := map[string]time.Duration{"MILLIS": time.Millisecond, "MICROS": time.Microsecond, "NANOS": time.Nanosecond}
	switch logical := e.LogicalType.Value.(type) {
	case *format.DecimalType:
		return valueType{class: columnar.Real, decimal: true, scale: int(logical.Scale)}
	case *format.Float16Type:
		return valueType{class: columnar.Real, element: matrix.Float16}
	case *format.IntType:
		t.unsigned = !logical.IsSigned
	case *format.DateType:
		return timed(day, time.DateOnly)
	case *format.TimeType:
		return timed(ticks[logical.Unit.String()], clockLayout)
	case *format.TimestampType:
		return timed(ticks[logical.Unit.String()], stampLayout)
	case *format.NullType:
		return valueType{class: columnar.Null}
	}
	if !e.ConvertedType.Valid {
		return t
	}
	switch e.ConvertedType.V { // older writers give only this
	case deprecated.Decimal:
		return valueType{class: columnar.Real, decimal: true, scale: int(e.Scale.V)}
	case deprecated.Uint32, deprecated.Uint64:
		t.unsigned = true
	case deprecated.Date:
		return timed(day, time.DateOnly)
	case deprecated.TimeMillis:
		return timed(time.Millisecond, clockLayout)
	case deprecated.TimeMicros:
		return timed(time.Microsecond, clockLayout)
	case deprecated.TimestampMillis:
		return timed(time.Millisecond, stampLayout)
	case deprecated.TimestampMicros:
		return timed(time.Microsecond, stampLayout)
	}
	return t
}

// label returns what a value stands for as a label.
func (t valueType) label() matrix.LabelType {
	switch {
	case t.class == columnar.Flag:
		return matrix.LabelBoolean
	case t.class == columnar.Integer:
		return columnar.IntegerLabel(t.bits, t.unsigned)
	case t.class == columnar.Real && !t.decimal:
		return matrix.LabelReal
	}
	return matrix.LabelText
}

func (t valueType) integers(v encoding.Values) func(int) int64 {
	if v.Kind() == encoding.Int64 {
		values := v.Int64()
		return func(i int) int64 { return values[i] }
	}
	values := v.Int32()
	if t.unsigned {
		return func(i int) int64 { return int64(uint32(values[i])) }
	}
	return func(i int) int64 { return int64(values[i]) }
}

// byteStrings returns the byte strings among the values, or nil if they are none.
func byteStrings(v encoding.Values) func(int) []byte {
	switch v.Kind() {
	case encoding.ByteArray:
		data, offsets := v.ByteArray()
		return func(i int) []byte { return data[offsets[i]:offsets[i+1]] }
	case encoding.FixedLenByteArray:
		data, size := v.FixedLenByteArray()
		return func(i int) []byte { return data[i*size : (i+1)*size] }
	}
	return nil
}

// numbers returns the function that gives value i as a number.
func (t valueType) numbers(v encoding.Values) func(int) float64 {
	switch bytes := byteStrings(v); {
	case v.Kind() == encoding.Double:
		values := v.Double()
		return func(i int) float64 { return values[i] }
	case v.Kind() == encoding.Float:
		values := v.Float()
		return func(i int) float64 { return float64(values[i]) }
	case v.Kind() == encoding.Boolean:
		bits := v.Boolean()
		return func(i int) float64 { return float64(bits[i/8] >> (i % 8) & 1) }
	case t.element == matrix.Float16:
		return func(i int) float64 { return float64(raw.Half(binary.LittleEndian.Uint16(bytes(i)))) }
	case bytes != nil:
		var digits, wrap big.Int
		return func(i int) float64 {
			stored := bytes(i) // big-endian two's complement
			if digits.SetBytes(stored); stored[0] >= 0x80 {
				digits.Sub(&digits, wrap.Lsh(wrap.SetInt64(1), uint(8*len(stored))))
			}
			return columnar.Decimal(&digits, t.scale)
		}
	}
	integer := t.integers(v)
	switch {
	case t.decimal:
		var digits big.Int
		return func(i int) float64 { return columnar.Decimal(digits.SetInt64(integer(i)), t.scale) }
	case t.unsigned:
		return func(i int) float64 { return float64(uint64(integer(i))) }
	}
	return func(i int) float64 { return float64(integer(i)) }
}

// texts returns the function that gives value i as a label.
func (t valueType) texts(v encoding.Values) func(int) string {
	zone := cmp.Or(t.zone, time.UTC)
	switch bytes := byteStrings(v); {
	case t.class == columnar.Real:
		number, bits := t.numbers(v), 8*raw.TypeOf(t.element).Size
		return func(i int) string { return columns.NumberLabel(number(i), bits) }
	case t.class == columnar.Flag:
		number := t.numbers(v)
		return func(i int) string { return strconv.FormatBool(number(i) == 1) }
	case bytes != nil:
		return func(i int) string {
			if !utf8.Valid(bytes(i)) {
				return hex.EncodeToString(bytes(i))
			}
			return string(bytes(i))
		}
	case v.Kind() == encoding.Int96: // nanoseconds, and a Julian day
		const julianEpoch = 2440588
		values := v.Int96()
		return func(i int) string {
			return time.Unix((int64(values[i][2])-julianEpoch)*86400, values[i].Int64()).In(zone).Format(cmp.Or(t.layout, stampLayout))
		}
	}
	integer := t.integers(v)
	return func(i int) string {
		switch n := integer(i); {
		case t.tick == day:
			return time.Unix(n*86400, 0).UTC().Format(t.layout)
		case t.tick > 0:
			perSecond := int64(time.Second / t.tick)
			return time.Unix(n/perSecond, n%perSecond*int64(t.tick)).In(zone).Format(t.layout)
		case t.unsigned:
			return strconv.FormatUint(uint64(n), 10)
		default:
			return strconv.FormatInt(n, 10)
		}
	}
}
