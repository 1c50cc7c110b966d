// Package market reads and writes the Matrix Market format of Boisvert, Pozo
// and Remington (NISTIR 5935, 1996).
package market

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/source"
)

// maxHeaderLine is well above the format's own limit of 1,024 characters.
const maxHeaderLine = 1 << 20

type header struct {
	array, pattern      bool
	mirror              float64 // 1 if symmetric, -1 if skew, else 0
	rows, cols, entries int64
	lines               int
}

// Begins reports whether text starts with the format's banner.
func Begins(text string) bool {
	text = strings.TrimLeft(text, "\uFEFF \t\r\n")
	return strings.HasPrefix(text, "%") && strings.HasPrefix(strings.ToLower(strings.TrimLeft(text, "% ")), "matrixmarket")
}

func readHeader(in source.Input) (h header, err error) {
	for banner := false; ; {
		line, err := readLine(in.Reader)
		h.lines++
		switch line = strings.TrimSpace(line); {
		case err != nil:
		case line == "" || banner && line[0] == '%':
		case !banner:
			banner, err = true, h.parseBanner(line)
		default:
			if err = h.parseSize(line); err == nil {
				return h, nil
			}
		}
		if err != nil {
			return h, in.LineError(h.lines, err)
		}
	}
}

func readLine(r *bufio.Reader) (string, error) {
	var line []byte
	for len(line) < maxHeaderLine {
		c, err := r.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0:
			return "", errors.New("the file ends before it gives the matrix's size")
		case errors.Is(err, io.EOF) || err == nil && c == '\n':
			return string(line), nil
		case err != nil:
			return "", err
		case c != '\r':
			line = append(line, c)
		default:
			if next, _ := r.Peek(1); string(next) != "\n" {
				return string(line), nil
			}
		}
	}
	return "", errors.New("the line is longer than the limit of 1 MiB for a header")
}

func (h *header) parseBanner(line string) error {
	words := strings.Fields(strings.ToLower(strings.TrimLeft(line, "% ")))
	if !Begins(line) || len(words) < 5 {
		return source.Unexpected([]byte(line), `a banner such as "%%MatrixMarket matrix coordinate real general"`)
	}
	for _, word := range words[1:5] {
		switch word {
		case "matrix", "coordinate", "real", "double", "integer", "unsigned-integer", "general":
		case "array":
			h.array = true
		case "pattern":
			h.pattern = true
		case "symmetric", "hermitian":
			h.mirror = 1
		case "skew-symmetric":
			h.mirror = -1
		case "complex":
			return errors.New("the matrix is complex, and only real ones can be analysed; save its real part or its magnitude")
		default:
			return fmt.Errorf("%.40q is not a word of the Matrix Market banner", word)
		}
	}
	if h.array && h.pattern {
		return errors.New("an array cannot be a pattern")
	}
	return nil
}

func (h *header) parseSize(line string) error {
	sizes, wanted := []*int64{&h.rows, &h.cols, &h.entries}, "the numbers of rows, columns and entries"
	if h.array {
		sizes, wanted = sizes[:2], "the numbers of rows and columns"
	}
	words := strings.Fields(line)
	if len(words) != len(sizes) {
		return source.Unexpected([]byte(line), wanted)
	}
	for i, word := range words {
		size, err := strconv.ParseUint(word, 10, 63)
		if err != nil {
			return source.Unexpected([]byte(line), wanted)
		}
		*sizes[i] = int64(size)
	}
	if h.mirror != 0 && h.rows != h.cols {
		return fmt.Errorf("a %d × %d matrix cannot be symmetric", h.rows, h.cols)
	}
	if h.array { // the caller refuses sides whose product overflows
		h.entries = h.rows * h.cols
		if h.mirror != 0 {
			h.entries = h.rows * (h.rows + int64(h.mirror)) / 2
		}
	}
	return nil
}
