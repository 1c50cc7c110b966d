package format

import (
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrays "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// pyarrow writes such columns with dictionary_encode(null_encoding="encode").
func TestANullInAnArrowDictionaryIsMissing(t *testing.T) {
	coded := func(values arrow.DataType, entries string) arrow.Array {
		a, err := arrays.DictArrayFromJSON(memory.DefaultAllocator, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: values}, "[0, 1, null, 2]", entries)
		must(t, err)
		return a
	}
	x, name := coded(arrow.PrimitiveTypes.Float64, "[1.5, null, 4]"), coded(arrow.BinaryTypes.String, `["a", null, "b"]`)
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: x.DataType(), Nullable: true}, {Name: "name", Type: name.DataType(), Nullable: true}}, nil)
	var file strings.Builder
	w := ipc.NewWriter(&file, ipc.WithSchema(schema))
	must(t, w.Write(arrays.NewRecordBatch(schema, []arrow.Array{x, name}, 4)))
	must(t, w.Close())

	got, _ := read(t, Options{Columns: []string{"x"}}, put(t, "coded.arrows", file.String()))
	sameRows(t, "the numbers", got.rows, [][]float64{{1.5}, {math.NaN()}, {math.NaN()}, {4}})
	same(t, "the labels", got, contents{rows: got.rows, labels: [][]string{{"a"}, {""}, {""}, {"b"}}})
}
