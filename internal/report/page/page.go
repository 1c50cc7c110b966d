package page

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/report/figure"
)

//go:embed page.html page.css script/*.js
var files embed.FS

// largestData leaves a page room for its markup, its style and its script.
const largestPage, largestData = 5_000_000, 4_200_000

// page is a report as its template sees it.
type page struct {
	*Report
	Policy                string
	Style                 template.CSS
	Script, Data, Palette template.JS
	Cuts                  string // what was given up to keep the page small

	data *data
	text strings.Builder // so far
}

// source returns a file with Unix line ends, whatever a checkout has, because a
// browser hashes it so.
func source(name string) string {
	text, _ := files.ReadFile(name) // it is embedded
	return strings.ReplaceAll(string(text), "\r", "")
}

// script joins the modules into one, without their comments. So their names must all
// be distinct, and they may use each other only once main is called.
func script() string {
	var text strings.Builder
	names, _ := fs.Glob(files, "script/*.js") // the pattern is sound
	for _, name := range names {
		text.WriteString(source(name))
	}
	return regexp.MustCompile(`(?m)^import [^;]*;\n|^export |^ *//.*\n|(?s:/\*\*.*?\*/) ?`).ReplaceAllString(text.String(), "") + "main();\n"
}

// WriteHTML writes the page. Its policy lets it run its own script and style
// sheet, and load nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	style, script := source("page.css"), script()
	p := &page{
		Report: r, Style: template.CSS(style), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'; img-src data:; base-uri 'none'; form-action 'none'", digest(style), digest(script)),
	}
	if err := p.encode(); err != nil {
		return err
	}
	if err := template.Must(template.New("page").Parse(source("page.html"))).Execute(&p.text, p); err != nil {
		return err
	}
	_, err := io.WriteString(w, p.text.String())
	return err
}

// encode writes the data as JSON, in which no text can end a script element. If that leaves
// little room for the points that are not drawn, it gives up colouring by variables, and then
// aliases. If it is too large, it gives up all the spare colourings, and then the middles of long names.
func (p *page) encode() error {
	const shortest, markup, fewer = 8, 300_000, "to keep the page small, it offers fewer colourings"
	palette, err := json.Marshal(figure.Palette)
	p.Palette = template.JS(palette)
	for t := (thrift{longest: longestLabel}); err == nil; {
		var text []byte
		p.data = p.Report.data(t)
		text, err = json.Marshal(p.data)
		switch crowded := len(text)+markup+p.data.restsNeed() > largestPage; {
		case t.fields == allFields && crowded && p.data.hasSpareNumbers():
			t.fields, p.Cuts = labelFields, fewer
		case (crowded || len(text) > largestData) && p.data.hasAliases():
			t.noAliases = true
		case len(text) <= largestData || t.longest == shortest:
			if p.Data = template.JS(text); t.noAliases {
				p.Cuts = cmp.Or(p.Cuts, "to keep the page small, it leaves out some labels") + "; a row is found by one name only"
			}
			return err
		case t.fields < chosenFields:
			t.fields, p.Cuts = chosenFields, fewer
		default:
			t.longest = max(shortest, min(t.longest/2, t.longest*largestData/len(text)))
			p.Cuts = withCounts(fewer+", and names are cut to %d characters", t.longest)
		}
	}
	return err
}

// Rests packs the points that are not drawn into the room that the page has left. Only
// the script comes after them.
func (p *page) Rests() (template.JS, error) {
	const tags = 200
	rests := p.data.packRests(largestPage - p.text.Len() - len(p.Script) - tags)
	if rests == nil {
		return "", nil
	}
	text, err := json.Marshal(rests)
	return template.JS(text), err
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// Still returns a figure as it is shown where the script cannot run: without the
// points of large clouds, which would swell the page.
func (*page) Still(f figure.Figure) template.HTML {
	const most = 500
	if chart, ok := f.(figure.Chart); ok {
		chart.Layers = slices.Clone(chart.Layers)
		for i, l := range chart.Layers {
			chart.Layers[i].NoDots = l.NoDots || l.Cloud.Len() > most
		}
		f = chart
	}
	return template.HTML(f.Draw().SVG())
}
