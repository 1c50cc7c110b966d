// Package onnx writes a model's encoder as an ONNX graph of standard operators.
package onnx

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/eckart-go/eckart/internal/run"
)

// The versions are those of ONNX 1.8, which any runtime since 2020 has.
const irVersion, opset = 7, 13

// message is an encoded one of onnx.proto, whose field numbers the methods take.
type message []byte

func (m message) number(field protowire.Number, n int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(n))
}

func (m message) bytes(field protowire.Number, b []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), b)
}

func (m message) text(field protowire.Number, s string) message { return m.bytes(field, []byte(s)) }

// The values of TensorProto.DataType.
const (
	float32s = 1
	uint8s   = 2
	int8s    = 3
	int64s   = 7
)

// value names a tensor.
type value string

// graph is a GraphProto in the making.
type graph struct {
	message
	values   int
	overflow bool // a constant is beyond the range of float32
}

func (g *graph) name(stem string) value {
	g.values++
	return value(fmt.Sprint(stem, "_", g.values))
}

func (g *graph) tensor(dataType int, data []byte, shape ...int) value {
	var t message
	for _, side := range shape {
		t = t.number(1, side) // dims
	}
	name := g.name("constant")
	g.message = g.bytes(5, t.number(2, dataType).text(8, string(name)).bytes(9, data)) // initializer: data_type, name, raw_data
	return name
}

// floats adds a constant. With no shape it is a scalar.
func (g *graph) floats(values []float64, shape ...int) value {
	data := make([]byte, 0, 4*len(values))
	for _, v := range values {
		g.overflow = g.overflow || math.IsInf(float64(float32(v)), 0)
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
	}
	return g.tensor(float32s, data, shape...)
}

func (g *graph) scalar(v float64) value { return g.floats([]float64{v}) }

func (g *graph) vector(values []float64) value { return g.floats(values, len(values)) }

func (g *graph) indices(indices ...int) value {
	var data []byte
	for _, i := range indices {
		data = binary.LittleEndian.AppendUint64(data, uint64(i))
	}
	return g.tensor(int64s, data, len(indices))
}

// integer and integers return an AttributeProto: name, type, and i or ints.
func integer(name string, n int) message  { return message{}.text(1, name).number(20, 2).number(3, n) }
func integers(name string, n int) message { return message{}.text(1, name).number(20, 7).number(8, n) }

func (g *graph) op(operator string, inputs ...value) value { return g.opWith(operator, nil, inputs...) }

func (g *graph) opWith(operator string, attribute message, inputs ...value) value {
	result := g.name(operator)
	g.node(operator, attribute, result, inputs...)
	return result
}

func (g *graph) node(operator string, attribute message, result value, inputs ...value) {
	var n message
	for _, input := range inputs {
		n = n.text(1, string(input))
	}
	if n = n.text(2, string(result)).text(4, operator); attribute != nil { // output, op_type
		n = n.bytes(5, attribute)
	}
	g.message = g.bytes(1, n)
}

// batch returns the ValueInfoProto of any number of rows.
func batch(name value, dataType, cols int) message {
	shape := message{}.bytes(1, message{}.text(2, "batch")).bytes(1, message{}.number(1, cols)) // dim_param, dim_value
	tensor := message{}.number(1, dataType).bytes(2, shape)
	return message{}.text(1, string(name)).bytes(2, message{}.bytes(1, tensor))
}

// model returns the ModelProto of the graph, with pairs of a key and a value.
func (g *graph) model(input, output message, metadata ...string) message {
	m := message{}.number(1, irVersion).text(2, "eckart").text(3, run.Version())
	m = m.bytes(7, g.text(2, "encoder").bytes(11, input).bytes(12, output))
	m = m.bytes(8, message{}.text(1, "").number(2, opset))
	for pair := range slices.Chunk(metadata, 2) {
		m = m.bytes(14, message{}.text(1, pair[0]).text(2, pair[1]))
	}
	return m
}
