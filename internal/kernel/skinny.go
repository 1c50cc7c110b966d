package kernel

// Width divides the number of vectors in every product of [Skinny].
const Width = 8

// kind is an element type, as an index into a table of routines.
type kind int

const (
	kindFloat64 kind = iota
	kindFloat32
	kindUint8
	kindInt8
)

func (k kind) size() int { return [...]int{8, 4, 1, 1}[k] }

// The routines. Strides and prefetch distances are in bytes.
type (
	// tileFunc works on rows × cols entries at a, and on group vectors: v has
	// a row for each, and t a column. In each row it may prefetch from ahead bytes
	// on, pace bytes for each register of entries.
	tileFunc func(a *byte, aStride, rows, cols, ahead, pace int, centre, v *float64, vStride int, t *float64, tStride int)
	// momentsFunc adds to three rows of sums.
	momentsFunc func(a *byte, aStride, rows, cols int, centre, unit, weights, sums *float64, sumsStride int)
	// sparseFunc works on Width vectors: x has a row for each column of the
	// matrix, t one for each row. It reads ahead bytes past the last index.
	sparseFunc func(offsets *int, rows int, indices *int32, values *byte, ahead int, x *float64, xStride int, t *float64, tStride int, extra *[Width]float64)
)

// Skinny multiplies a large matrix by a few vectors, reading the matrix where
// it lies. Entries are widened to float64 and centred in registers, so the
// matrix is never copied and a large mean cancels nothing.
type Skinny struct {
	lanes     int // divides the cols of a dense routine
	group     int // divides Width
	dot, axpy [4]tileFunc
	// These serve float64 entries without a centre. They are the same as the
	// others where subtracting one does not keep the multipliers waiting.
	plainDot, plainAxpy tileFunc
	moments             [4]momentsFunc
	gather, scatter     [2]sparseFunc
}

// OutrunMemory reports whether the dense routines finish Width vectors sooner
// than memory supplies the matrix.
func (k *Skinny) OutrunMemory() bool { return k.lanes >= Width }
