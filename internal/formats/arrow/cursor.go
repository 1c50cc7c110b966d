package arrow

import (
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/columnar"
	"github.com/eckart-go/eckart/internal/formats/raw"
)

// cursor reads one array of a record batch.
type cursor struct {
	array    arrow.Array
	nullable []arrow.Array // those that have nulls, of the array and the structs around it
	next     int
	zone     *time.Location // of its times, or nil
}

func (f *file) Cursor(field int) (columnar.Cursor, error) {
	c := &cursor{zone: f.fields[field].Zone}
	for depth, j := range f.paths[field] {
		if depth == 0 {
			c.array = f.batch.Column(j)
		} else {
			c.array = c.array.(*array.Struct).Field(j)
		}
		if extension, ok := c.array.(array.ExtensionArray); ok {
			c.array = extension.Storage()
		}
		if hasNulls(c.array) {
			c.nullable = append(c.nullable, c.array)
		}
	}
	return c, nil
}

// hasNulls counts those of a dictionary too, at which an index that is not null may point.
func hasNulls(a arrow.Array) bool {
	coded, ok := a.(*array.Dictionary)
	return a.NullN() > 0 || ok && coded.Dictionary().NullN() > 0
}

func (c *cursor) isNull(i int) bool {
	return slices.ContainsFunc(c.nullable, func(a arrow.Array) bool {
		coded, ok := a.(*array.Dictionary)
		return a.IsNull(i) || ok && coded.Dictionary().IsNull(coded.GetValueIndex(i))
	})
}

func (c *cursor) Numbers(dst []float64) error {
	copyNumbers(dst, c.array, c.next)
	for i := 0; c.nullable != nil && i < len(dst); i++ {
		if c.isNull(c.next + i) {
			dst[i] = math.NaN()
		}
	}
	c.next += len(dst)
	return nil
}

func (c *cursor) Texts(dst []string) error {
	for i := range dst {
		switch stamps, timed := c.array.(*array.Timestamp); {
		case c.isNull(c.next + i):
		case timed && c.zone != nil:
			unit := stamps.DataType().(*arrow.TimestampType).Unit
			dst[i] = stamps.Value(c.next + i).ToTime(unit).In(c.zone).Format(columnar.ZonedLayout)
		default:
			dst[i] = text(c.array, c.next+i)
		}
	}
	c.next += len(dst)
	return nil
}

func text(a arrow.Array, i int) string {
	if binary, ok := a.(interface{ Value(int) []byte }); ok {
		if !utf8.Valid(binary.Value(i)) {
			return hex.EncodeToString(binary.Value(i))
		}
		return string(binary.Value(i))
	}
	return strings.Clone(a.ValueStr(i)) // lest it keep the whole batch alive
}

func (c *cursor) Lists(rows int, dst *columnar.Ragged) error {
	list := c.array.(array.ListLike)
	entries := cursor{array: list.ListValues()}
	if hasNulls(entries.array) {
		entries.nullable = []arrow.Array{entries.array}
	}
	for end := c.next + rows; c.next < end; c.next++ {
		if !c.isNull(c.next) {
			from, to := list.ValueOffsets(c.next)
			if from < 0 || to < from || to > int64(entries.array.Len()) {
				return errors.New("a list lies outside its values")
			}
			values, err := dst.Extend(int(to - from))
			if entries.next = int(from); err == nil {
				err = entries.Numbers(values)
			}
			if err != nil {
				return err
			}
		}
		dst.Ends = append(dst.Ends, len(dst.Values))
	}
	return nil
}

// copyNumbers fills dst from the values of a from on, whether null or not.
func copyNumbers(dst []float64, a arrow.Array, from int) {
	if len(dst) == 0 {
		return
	}
	if coded, ok := a.(*array.Dictionary); ok {
		for i := range dst {
			if coded.IsValid(from + i) {
				copyNumbers(dst[i:i+1], coded.Dictionary(), coded.GetValueIndex(from+i))
			}
		}
		return
	}
	t := raw.Type{Kind: raw.Float, Size: a.DataType().(arrow.FixedWidthDataType).BitWidth() / 8, Big: raw.BigHost}
	switch id := a.DataType().ID(); {
	case arrow.IsSignedInteger(id) || id == arrow.DURATION:
		t.Kind = raw.Signed
	case arrow.IsUnsignedInteger(id):
		t.Kind = raw.Unsigned
	case id == arrow.BOOL || arrow.IsDecimal(id):
		for i := range dst {
			dst[i] = unusual(a, from+i)
		}
		return
	}
	stored := a.Data().Buffers()[1].Bytes()
	stored = slices.Clip(stored)[(a.Data().Offset()+from)*t.Size:][:len(dst)*t.Size]
	if !scratch.Aligned(stored, t.Size) {
		stored = append(scratch.Carve(new([]byte), len(stored))[0][:0], stored...)
	}
	raw.Decode(dst, stored, t)
}

// unusual returns a boolean or a decimal as a number.
func unusual(a arrow.Array, i int) float64 {
	var digits *big.Int
	switch a := a.(type) {
	case *array.Boolean:
		if a.Value(i) {
			return 1
		}
		return 0
	case *array.Decimal32:
		digits = big.NewInt(int64(a.Value(i)))
	case *array.Decimal64:
		digits = big.NewInt(int64(a.Value(i)))
	case *array.Decimal128:
		digits = a.Value(i).BigInt()
	case *array.Decimal256:
		digits = a.Value(i).BigInt()
	}
	return columnar.Decimal(digits, int(a.DataType().(arrow.DecimalType).GetScale()))
}
