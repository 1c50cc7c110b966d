package xlsx

import (
	"fmt"
	"strconv"
	"strings"
)

// Excel's limits.
const (
	maxRows      = 1 << 20
	maxColumns   = 1 << 14
	maxCellChars = 1<<15 - 1 // in UTF-16
)

// place is that of a cell. Rows and columns count from 1.
type place struct{ column, row int }

func (p place) String() string { return string(appendCellName(nil, p.column, p.row)) }

// appendCellName appends a name such as AB12.
func appendCellName(dst []byte, column, row int) []byte {
	var letters [3]byte
	at := len(letters)
	for ; column > 0; column = (column - 1) / 26 {
		at--
		letters[at] = 'A' + byte((column-1)%26)
	}
	return strconv.AppendInt(append(dst, letters[at:]...), int64(row), 10)
}

// placeOf reads a name such as AB12 or $AB$12.
func placeOf(name string) (p place, err error) {
	rest := strings.ReplaceAll(name, "$", "")
	for ; rest != "" && (rest[0]|0x20)-'a' < 26 && p.column <= maxColumns; rest = rest[1:] {
		p.column = 26*p.column + int((rest[0]|0x20)-'a') + 1
	}
	if p.row, err = strconv.Atoi(rest); err != nil || !p.valid() {
		return p, fmt.Errorf("%.20q is not a cell of a sheet", name)
	}
	return p, nil
}

func (p place) valid() bool {
	return p.row >= 1 && p.row <= maxRows && p.column >= 1 && p.column <= maxColumns
}
