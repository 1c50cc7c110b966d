package chunk

// Labels gathers the labels of a chunk, row by row, in one allocation.
type Labels struct {
	text    []byte
	ends    []int
	columns [][]string
}

// Add appends the next label of the row.
func (l *Labels) Add(label []byte) {
	l.text = append(l.text, label...)
	l.ends = append(l.ends, len(l.text))
}

// Truncate keeps the first n labels.
func (l *Labels) Truncate(n int) {
	l.ends = l.ends[:n]
	if n == 0 {
		l.text = l.text[:0]
	} else {
		l.text = l.text[:l.ends[n-1]]
	}
}

// Columns returns the labels as count columns. The strings last; the slices
// are used again by the next call.
func (l *Labels) Columns(count int) [][]string {
	if count == 0 {
		return nil
	}
	if l.columns == nil {
		l.columns = make([][]string, count)
	}
	text := string(l.text)
	for c := range l.columns {
		column := l.columns[c][:0]
		for i := c; i < len(l.ends); i += count {
			from := 0
			if i > 0 {
				from = l.ends[i-1]
			}
			column = append(column, text[from:l.ends[i]])
		}
		l.columns[c] = column
	}
	return l.columns
}
