package dataset

import "github.com/eckart-go/eckart/matrix"

// Stored returns the number of entries that m stores.
func Stored(m matrix.Matrix) int {
	if sparse, ok := m.(interface{ Stored() int }); ok {
		return sparse.Stored()
	}
	rows, cols := m.Dims()
	return rows * cols
}

// Bytes returns the memory that m takes.
func Bytes(m matrix.Matrix) float64 {
	schema := SchemaOf(m)
	if schema.Sparse {
		schema.Stored = Stored(m)
	}
	return SchemaBytes(schema)
}

// BlockBytes is Bytes with the weights and the labels.
func BlockBytes(b matrix.Block) float64 {
	size := Bytes(b.Values) + 8*float64(len(b.Weights))
	for _, column := range b.Labels {
		size += TextBytes(column)
	}
	return size
}

// TextBytes returns the memory that some strings take.
func TextBytes(texts []string) float64 {
	const header = 16
	size := header * len(texts)
	for _, text := range texts {
		size += len(text)
	}
	return float64(size)
}

// DenseBytes returns the memory that so many dense rows of a schema take.
func DenseBytes(schema matrix.Schema, rows int) float64 {
	return float64(rows) * float64(schema.Cols) * float64(ElementBytes(schema.Element))
}

// SchemaBytes returns about the memory that the values of a schema's rows take.
// It is 0 if their size is not known.
func SchemaBytes(schema matrix.Schema) float64 {
	if !schema.Sparse {
		return DenseBytes(schema, schema.Rows)
	}
	return float64(schema.Stored)*(4+float64(ElementBytes(schema.Element))) + 8*float64(schema.Rows)
}

// ElementBytes returns the size of a value as it is delivered.
func ElementBytes(e matrix.Element) int {
	switch e {
	case matrix.Uint8, matrix.Int8:
		return 1
	case matrix.Float32, matrix.Float16:
		return 4
	default:
		return 8
	}
}
