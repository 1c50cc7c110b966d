package figure

import (
	"slices"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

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

// typesetter turns text into the glyphs of a font.
type typesetter struct {
	face   *sfnt.Font
	buffer sfnt.Buffer
}

// letter is a glyph with the accents that the font does not join to it.
type letter struct {
	base    rune
	accents []accent
	advance float64 // in ems
	lacking rune    // a character of it that cannot be drawn, or 0
}

// accent is how a combining mark is made from a glyph that the font has.
type accent struct {
	glyph rune
	side  side
	size  float64
}

type side int

const (
	above side = iota
	below
	beside
)

var accents = map[rune]accent{
	0x300: {'`', above, 1}, 0x301: {'´', above, 1}, 0x302: {'ˆ', above, 1}, 0x303: {'˜', above, 1}, 0x304: {'ˉ', above, 1},
	0x306: {'˘', above, 1}, 0x307: {'˙', above, 1}, 0x308: {'¨', above, 1}, 0x309: {'?', above, .32}, 0x30a: {'˚', above, 1},
	0x30b: {'˝', above, 1}, 0x30c: {'ˇ', above, 1}, 0x31b: {'’', beside, .8}, 0x323: {'˙', below, 1}, 0x324: {'¨', below, 1},
	0x325: {'˚', below, 1}, 0x326: {',', below, .8}, 0x327: {'¸', below, 1}, 0x328: {'˛', below, 1}, 0x32d: {'ˆ', below, 1},
	0x32e: {'˘', below, 1}, 0x330: {'˜', below, 1}, 0x331: {'ˉ', below, 1},
}

func (t *typesetter) index(r rune) sfnt.GlyphIndex {
	index, _ := t.face.GlyphIndex(&t.buffer, r) // 0, the empty box, on failure
	return index
}

// letters splits text. A character that the font lacks is given the full width
// that it may take in another.
func (t *typesetter) letters(s string) (letters []letter) {
	for _, whole := range norm.NFC.String(s) {
		parts := []rune{whole}
		if t.index(whole) == 0 {
			if split := []rune(norm.NFD.String(string(whole))); t.index(split[0]) != 0 {
				parts = split
			}
		}
		for _, r := range parts {
			if !unicode.Is(unicode.Mn, r) || letters == nil {
				letters = append(letters, t.letter(r))
			} else if a, ok := accents[r]; ok {
				letters[len(letters)-1].accents = append(letters[len(letters)-1].accents, a)
			} else {
				letters[len(letters)-1].lacking = whole
			}
		}
	}
	return letters
}

func (t *typesetter) letter(r rune) letter {
	advance, err := t.face.GlyphAdvance(&t.buffer, t.index(r), em, font.HintingNone)
	if t.index(r) == 0 || err != nil {
		return letter{base: r, advance: 1, lacking: r}
	}
	return letter{base: r, advance: float64(advance) / float64(em)}
}

// outlines returns the polygons of a letter, in ems from the start of its baseline.
func (t *typesetter) outlines(l letter) [][]point {
	const gap = .05
	if l.base == 'i' && slices.ContainsFunc(l.accents, func(a accent) bool { return a.side == above }) {
		l.base = 'ı'
	}
	outlines := t.glyph(l.base)
	body := bounds(outlines)
	for _, a := range l.accents {
		mark := t.glyph(a.glyph)
		own := bounds(mark)
		height := a.size * (own.bottom - own.top)
		var centre point
		switch a.side {
		case above:
			centre, body.top = point{body.middle().x, body.top - gap - height/2}, body.top-gap-height
		case below:
			centre, body.bottom = point{body.middle().x, body.bottom + gap + height/2}, body.bottom+gap+height
		case beside:
			centre = point{body.right, body.top}
		}
		for _, outline := range mark {
			for i, p := range outline {
				outline[i] = point{centre.x + a.size*(p.x-own.middle().x), centre.y + a.size*(p.y-own.middle().y)}
			}
		}
		outlines = append(outlines, mark...)
	}
	return outlines
}

// glyph turns the outline of a TrueType glyph, whose curves are quadratic, into polygons.
func (t *typesetter) glyph(r rune) (outlines [][]point) {
	const steps = 6
	place := func(p fixed.Point26_6) point { return point{float64(p.X) / float64(em), float64(p.Y) / float64(em)} }
	segments, _ := t.face.LoadGlyph(&t.buffer, t.index(r), em, nil) // every glyph of the Go fonts loads
	for _, s := range segments {
		if s.Op == sfnt.SegmentOpMoveTo {
			outlines = append(outlines, nil)
		}
		outline := &outlines[len(outlines)-1]
		if s.Op != sfnt.SegmentOpQuadTo {
			*outline = append(*outline, place(s.Args[0]))
			continue
		}
		from, control, to := (*outline)[len(*outline)-1], place(s.Args[0]), place(s.Args[1])
		for step := range steps {
			t := float64(step+1) / steps
			a, b, c := (1-t)*(1-t), 2*t*(1-t), t*t
			*outline = append(*outline, point{a*from.x + b*control.x + c*to.x, a*from.y + b*control.y + c*to.y})
		}
	}
	return outlines
}

func bounds(outlines [][]point) (b box) {
	for i, p := range slices.Concat(outlines...) {
		if i == 0 {
			b = box{p.x, p.y, p.x, p.y}
		}
		b = box{min(b.left, p.x), min(b.top, p.y), max(b.right, p.x), max(b.bottom, p.y)}
	}
	return b
}

// Lacks returns the characters of the drawing that a PNG cannot show.
func (d *Drawing) Lacks() (lacking []rune) {
	for _, s := range d.shapes {
		if t, ok := s.(text); ok {
			for _, l := range t.setter().letters(t.text) {
				if l.lacking != 0 && !slices.Contains(lacking, l.lacking) {
					lacking = append(lacking, l.lacking)
				}
			}
		}
	}
	return lacking
}
