package figure

import "image/color"

// The sizes of text.
const (
	titleSize = 14
	axisSize  = 12
	smallSize = 11
)

// anchor is the share of a text's width that lies before its position.
type anchor float64

const (
	atStart  anchor = 0
	atMiddle anchor = .5
	atEnd    anchor = 1
)

// text is one line, centred in height on its position.
type text struct {
	at           point
	text         string
	size         float64
	anchor       anchor
	color        color.NRGBA
	bold, upward bool
}

// drop returns how far the baseline lies below the position.
func (t text) drop() float64 { return .35 * t.size }

func heading(at point, title string, size float64) text {
	return text{at: at, text: title, size: size, color: ink, bold: true}
}

func (t text) setter() *typesetter { return &typesetter{face: typefaces()[t.bold]} }

func (t text) width() (width float64) {
	for _, l := range t.setter().letters(t.text) {
		width += l.advance * t.size
	}
	return width
}

// textWidth measures text at the small size.
func textWidth(s string) float64 { return text{text: s, size: smallSize}.width() }
