package figure

import (
	"image/color"
	"sort"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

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

// typefaces holds the regular and the bold Go font, whose widths are close to
// those of the Helvetica or Arial that an SVG asks for.
var typefaces = sync.OnceValue(func() map[bool]*sfnt.Font {
	// The fonts are constants, and parse.
	regular, _ := sfnt.Parse(goregular.TTF)
	bold, _ := sfnt.Parse(gobold.TTF)
	return map[bool]*sfnt.Font{false: regular, true: bold}
})

// em is the size at which glyphs are measured and outlined.
const em = fixed.Int26_6(1 << 12)

// glyph returns a character's glyph and its width in ems. One that the font
// lacks is given the full width that it may take in another.
func glyph(face *sfnt.Font, buffer *sfnt.Buffer, r rune) (sfnt.GlyphIndex, float64) {
	index, _ := face.GlyphIndex(buffer, r) // 0, the empty box, on failure
	advance, err := face.GlyphAdvance(buffer, index, em, font.HintingNone)
	if index == 0 || err != nil {
		return 0, 1
	}
	return index, float64(advance) / float64(em)
}

func (t text) width() (width float64) {
	var buffer sfnt.Buffer
	for _, r := range t.text {
		_, advance := glyph(typefaces()[t.bold], &buffer, r)
		width += advance * t.size
	}
	return width
}

// textWidth measures text at the small size.
func textWidth(s string) float64 { return text{text: s, size: smallSize}.width() }

// Shorten makes users' text fit to show: on one line, unable to turn the text
// around it, and cut to at most n characters. The cut is in the middle, because
// long names often differ only at their ends.
func Shorten(s string, n int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s))
	if len(runes) <= n {
		return string(runes)
	}
	tail := n / 3
	return string(runes[:n-tail-1]) + "…" + string(runes[len(runes)-tail:])
}

// fit shortens s to a width, at the small size.
func fit(s string, width float64) string {
	const longest = 80
	s = Shorten(s, longest)
	if textWidth(s) <= width {
		return s
	}
	n := sort.Search(longest, func(n int) bool { return textWidth(Shorten(s, n+2)) > width })
	return Shorten(s, n+1)
}
