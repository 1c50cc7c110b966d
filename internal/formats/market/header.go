// Package market reads and writes the Matrix Market format of Boisvert, Pozo
// and Remington (NISTIR 5935, 1996).
package market

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// longestLine is the format's own limit, which only comments may pass.
const longestLine = 1024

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

func readHeader(ctx context.Context, in source.Input) (h header, err error) {
	for banner := false; ; {
		text, err := chunk.ReadLine(ctx, in)
		h.lines++
		switch line := string(bytes.TrimSpace(text)); {
		case errors.Is(err, io.EOF):
			err = errors.New("the file ends before it gives the matrix's size")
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

func (h *header) parseBanner(line string) error {
	words := strings.Fields(strings.ToLower(strings.TrimLeft(line[:min(len(line), longestLine)], "% ")))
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
	words := strings.Fields(line[:min(len(line), longestLine)])
	if len(words) != len(sizes) || len(line) > longestLine {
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
