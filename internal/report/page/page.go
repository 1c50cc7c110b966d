package page

import (
	"crypto/sha256"
	_ "embed" // the page's template, style and script
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/report/figure"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// page is a report as its template sees it.
type page struct {
	*Report
	Policy string
	Style  template.CSS
	Script template.JS
	Clouds []cloudData

	clouds []*figure.Cloud
}

// pageFigure is the views of a figure, of which the script shows one at a time.
type pageFigure struct {
	Wide  bool
	Views []pageView
}

type pageView struct {
	Name string
	SVG  template.HTML
	// Points is the JSON that places a cloud under the SVG, or is empty.
	Points string
}

// cloudData is a [figure.Cloud] as the script sees it.
type cloudData struct {
	Names    []string        `json:"names"`
	Columns  [][]json.Number `json:"columns"`
	Colors   []string        `json:"colors"`
	Outlines [][][2]float64  `json:"outlines"`
	Style    []int           `json:"style"`
	Labels   []string        `json:"labels"`
	Radius   float64         `json:"radius"`
	Opacity  float64         `json:"opacity"`
}

// WriteHTML writes the page. Its policy lets it run its own script and style
// sheet, and load nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	// A browser hashes them with Unix line ends, whatever a checkout has.
	style, script := strings.ReplaceAll(pageCSS, "\r", ""), strings.ReplaceAll(pageJS, "\r", "")
	p := &page{
		Report: r, Style: template.CSS(style), Script: template.JS(script), Clouds: []cloudData{},
		Policy: fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'; img-src data:; base-uri 'none'; form-action 'none'", digest(style), digest(script)),
	}
	var text strings.Builder
	if err := template.Must(template.New("page").Parse(pageHTML)).Execute(&text, p); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// Draw lays out a card's views, and adds any new cloud to the page's.
func (p *page) Draw(card Card) (f pageFigure, err error) {
	for _, view := range card.Views {
		d := view.Figure.Draw()
		var points []byte
		if d.Points != nil {
			points, err = json.Marshal(struct {
				Cloud int `json:"cloud"`
				*figure.Points
			}{p.cloudIndex(d.Points.Cloud), d.Points})
			if err != nil {
				return f, err
			}
		}
		f.Wide, f.Views = d.Width > figure.Width, append(f.Views, pageView{view.Name, template.HTML(d.Overlay()), string(points)})
	}
	return f, nil
}

func (p *page) cloudIndex(c *figure.Cloud) int {
	if !slices.Contains(p.clouds, c) {
		p.clouds, p.Clouds = append(p.clouds, c), append(p.Clouds, newCloudData(c))
	}
	return slices.Index(p.clouds, c)
}

func newCloudData(c *figure.Cloud) cloudData {
	data := cloudData{Style: c.Style, Labels: withinBudget(c.Labels), Radius: c.Radius(), Opacity: c.Opacity()}
	for _, style := range c.Styles {
		data.Colors, data.Outlines = append(data.Colors, figure.Hex(style.Color)), append(data.Outlines, style.Outline)
	}
	for _, column := range c.Columns {
		digits, numbers := digitsFor(slices.Min(column.Values), slices.Max(column.Values), 4), make([]json.Number, c.Len())
		for i, v := range column.Values {
			if numbers[i] = json.Number(strconv.FormatFloat(v, 'g', digits, 64)); v == math.Trunc(v) && math.Abs(v) < 1e12 {
				numbers[i] = json.Number(strconv.FormatInt(int64(v), 10))
			}
		}
		data.Names, data.Columns = append(data.Names, column.Name), append(data.Columns, numbers)
	}
	return data
}

// withinBudget shortens labels until they take a bounded part of the page,
// escapes included.
func withinBudget(labels []string) []string {
	budget := max(200_000, 56*len(labels))
	short := slices.Clone(labels)
	for n := 2 * longestLabel; ; n = n * 2 / 3 {
		if text, _ := json.Marshal(short); len(text) <= budget || n == 1 { // strings always marshal
			return short
		}
		for i, label := range labels {
			short[i] = figure.Shorten(label, n)
		}
	}
}
