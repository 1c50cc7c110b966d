package figure

import (
	"encoding/xml"
	"fmt"
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// WriteSVG writes the drawing as an SVG file.
func (d *Drawing) WriteSVG(w io.Writer) error {
	_, err := io.WriteString(w, d.SVG()+"\n")
	return err
}

// SVG returns an svg element.
func (d *Drawing) SVG() string {
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" viewBox="0 0 %[1]s %[2]s" role="img" aria-label="%s" `+
		`font-family="Helvetica, Arial, 'Liberation Sans', sans-serif">`, length(d.Width), length(d.Height), escaped(d.Title))
	polygon{box{0, 0, d.Width, d.Height}.corners(), white}.svg(&b)
	for _, s := range d.shapes {
		s.svg(&b)
	}
	return b.String() + "</svg>"
}

func escaped(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a builder does not fail
	return b.String()
}

func length(v float64) string { return strconv.FormatFloat(math.Round(10*v)/10, 'f', -1, 64) }

// paintAttributes sets the fill or the stroke.
func paintAttributes(property string, c color.NRGBA) string {
	attributes := fmt.Sprintf(`%s="#%02x%02x%02x"`, property, c.R, c.G, c.B)
	if c.A < 0xff {
		attributes += fmt.Sprintf(` %s-opacity="%.2f"`, property, float64(c.A)/0xff)
	}
	return attributes
}

func pathData(lines ...[]point) string {
	var b strings.Builder
	for _, points := range lines {
		separator := "M"
		for _, p := range points {
			b.WriteString(separator + length(p.x) + " " + length(p.y))
			separator = " "
		}
	}
	return b.String()
}

func (p polygon) svg(b *strings.Builder) {
	fmt.Fprintf(b, `<path d="%sz" %s/>`, pathData(p.corners), paintAttributes("fill", p.fill))
}

func (s stroke) svg(b *strings.Builder) {
	fmt.Fprintf(b, `<path d="%s" fill="none" %s stroke-width="%s"/>`, pathData(s.lines...), paintAttributes("stroke", s.color), length(s.width))
}

func (m mark) svg(b *strings.Builder) {
	if m.style.Shape != Circle || m.style.Hollow {
		m.shape().svg(b)
		return
	}
	fmt.Fprintf(b, `<circle cx="%s" cy="%s" r="%s" %s/>`, length(m.at.x), length(m.at.y), length(m.radius), paintAttributes("fill", faded(m.style.Color, m.opacity)))
}

func (t text) svg(b *strings.Builder) {
	fmt.Fprintf(b, `<text x="%s" y="%s" font-size="%s" %s`, length(t.at.x), length(t.at.y+t.drop()), length(t.size), paintAttributes("fill", t.color))
	// A viewer's font may be wider than the one that the layout measured. In other
	// scripts the measure is only a bound, to which text must not be stretched.
	if !strings.ContainsFunc(t.text, func(r rune) bool { return r > unicode.MaxLatin1 && r != '…' }) {
		fmt.Fprintf(b, ` textLength="%s" lengthAdjust="spacingAndGlyphs"`, length(t.width()))
	}
	if t.anchor != atStart {
		fmt.Fprintf(b, ` text-anchor="%s"`, map[anchor]string{atMiddle: "middle", atEnd: "end"}[t.anchor])
	}
	if t.bold {
		b.WriteString(` font-weight="bold"`)
	}
	if t.upward {
		fmt.Fprintf(b, ` transform="rotate(-90 %s %s)"`, length(t.at.x), length(t.at.y))
	}
	b.WriteString(">" + escaped(t.text) + "</text>")
}
