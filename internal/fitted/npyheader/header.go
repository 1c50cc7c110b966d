// Package npyheader reads and writes the header of NumPy's .npy format, versions
// 1.0 to 3.0, for data files and for the arrays in a model file.
package npyheader

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Magic begins every .npy file.
const Magic = "\x93NUMPY"

// maxHeader is a hundred times what numpy.load accepts.
const maxHeader = 1 << 20

// Header describes an array.
type Header struct {
	Descr   string // the type, such as "<f8"; "[" for an array of records
	Fortran bool
	Shape   []int
	Size    int64 // of the header itself
}

// The header is a Python dictionary with these three keys, in any order.
var keys = sync.OnceValue(func() [3]*regexp.Regexp {
	return [3]*regexp.Regexp{
		regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)|(\[))`),
		regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`),
		regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^()]*)\)`),
	}
})

var errDamaged = errors.New("its .npy header is damaged")

// Read reads up to the first value.
func Read(r io.Reader) (Header, error) {
	start, err := readPart(r, len(Magic)+2)
	if err != nil {
		return Header{}, err
	}
	version := start[len(Magic)]
	if string(start[:len(Magic)]) != Magic {
		return Header{}, errors.New("it is not a .npy file; if its name misleads, give Options.Format")
	}
	if version < 1 || version > 3 {
		return Header{}, fmt.Errorf("it is in version %d of the .npy format, and only 1 to 3 are known", version)
	}
	field, err := readPart(r, 2*int(min(version, 2)))
	if err != nil {
		return Header{}, err
	}
	length := binary.LittleEndian.Uint32(append(field, 0, 0))
	if length > maxHeader {
		return Header{}, errDamaged
	}
	text, err := readPart(r, int(length))
	if err != nil {
		return Header{}, err
	}
	h, err := parseHeader(string(text))
	h.Size = int64(len(start) + len(field) + len(text))
	return h, err
}

func readPart(r io.Reader, size int) ([]byte, error) {
	part := make([]byte, size)
	_, err := io.ReadFull(r, part)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut short within its .npy header; copy or save it again")
	}
	return part, err
}

func parseHeader(text string) (Header, error) {
	var values [3]string
	for i, key := range keys() {
		match := key.FindStringSubmatch(text)
		if match == nil {
			return Header{}, errDamaged
		}
		values[i] = strings.Join(match[1:], "")
	}
	h := Header{Descr: values[0], Fortran: values[1] == "True"}
	for side := range strings.FieldsSeq(strings.ReplaceAll(values[2], ",", " ")) {
		// Python 2 ended long integers with an L.
		n, err := strconv.ParseUint(strings.TrimSuffix(side, "L"), 10, strconv.IntSize-1)
		if err != nil {
			return Header{}, fmt.Errorf("its header gives the impossible shape %.60q", values[2])
		}
		h.Shape = append(h.Shape, int(n))
	}
	return h, nil
}

// ShapeText returns the shape as in "2 × 3 × 4".
func (h Header) ShapeText() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(h.Shape), "[]"), " ", " × ")
}

// Encode returns the header of an array in C order with at most two
// sides. Its length is fixed, so that it can be replaced once the rows are counted.
func Encode(descr string, shape ...int) []byte {
	const length = 128 - len(Magic) - 4
	var sides strings.Builder
	for _, side := range shape {
		fmt.Fprintf(&sides, "%d, ", side)
	}
	tuple := strings.TrimSuffix(sides.String(), " ")
	if len(shape) > 1 {
		tuple = strings.TrimSuffix(tuple, ",")
	}
	dictionary := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, tuple)
	return fmt.Appendf(append([]byte(Magic), 1, 0, byte(length), 0), "%-*s\n", length-1, dictionary)
}
