package cli

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/eckart-go/eckart/internal/testkit"
)

// Labels that must stay text.
const (
	imageLabel   = `<img src=x.png>`
	scriptLabel  = `</script><script>console.log(1)</script><!--`
	formulaLabel = `=SUM(1,2)`
	markupName   = `</text><b>"a"</b>`
	markupGroup  = `<i>&amp;</i>`
)

// awkwardTable writes a file whose components are close to its columns. Its first two
// rows lead on the first, and its third on the second.
func awkwardTable(t *testing.T) string {
	records := [][]string{
		{"kind", "name", "side", markupName, "b", "c", "d"},
		{markupGroup, imageLabel, "left", "900", "0", "0", "0"},
		{markupGroup, formulaLabel, "left", "800", "0", "0", "0"},
		{markupGroup, scriptLabel, "left", "0", "300", "0", "0"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		record := []string{"plain", fmt.Sprint("Zoë ", i), []string{"left", "right"}[i%2]}
		for j := range 4 {
			record = append(record, fmt.Sprint(random.NormFloat64()*50/math.Pow(3, float64(j))))
		}
		records = append(records, record)
	}
	var table strings.Builder
	if err := csv.NewWriter(&table).WriteAll(records); err != nil {
		t.Fatal(err)
	}
	return writeTemporary(t, "a&b.csv", table.String())
}

func writeTemporary(t *testing.T, base, text string) string {
	name := filepath.Join(t.TempDir(), base)
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestReportInABrowser(t *testing.T) {
	chromium, awkward := startBrowser(t), awkwardTable(t)
	openAwkward := func(t *testing.T) browserPage {
		return openReport(chromium, t, "pca", awkward, "-k", "3", "--color", "kind")
	}

	t.Run("markup, axes and hover", func(t *testing.T) {
		p := openAwkward(t)
		p.wantText("h1", "PCA of a&b.csv")
		p.wantText("#biplot", markupName, markupGroup+" (3)")
		p.wantText("th", markupName, imageLabel, scriptLabel)
		p.hoverOnRightmost()
		p.wantText("#tip", imageLabel+" (row 1)", "kind: "+markupGroup, "side: left", "PC1: 8")
		p.choose("#scores select", "PC2 and PC3")
		p.wantText("#scores text", "PC2 (", "PC3 (")
		p.wantText("#circle text", "PC3 (")
		p.hoverOnRightmost()
		p.wantText("#tip", scriptLabel+" (row 3)", "PC2: 2")
		p.wantCount("img, b, i, script", 3) // its own scripts
	})

	t.Run("search, selection and export", func(t *testing.T) {
		p := openAwkward(t)
		for _, c := range []struct{ query, want string }{
			{"zoe 1", "1 row"}, {"oe 1", "11 rows"}, {"row 2, zoe 7", "2 rows"}, {"right", "30 rows"}, {"C", "1 variable"}, {"nobody", "Not found"},
			{"c d", "Marked 2 variables"}, {"c; nobody, row 2, row 99", "1 variable; not found: nobody, row 99"}, {"zoe 99", "Not found"},
		} {
			p.search(c.query)
			p.wantText("search output", c.want)
		}
		p.search("")
		evaluate[bool](p, `{
			const clipboardData = new DataTransfer();
			clipboardData.setData("text", "Zoë 1\r\nZoë 2\r\n");
			return document.querySelector("search input").dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
		}`)
		p.wantText("search output", "Marked 2 rows")
		p.search("")
		p.box("#scores", "")
		before := evaluate[float64](p, `(document.querySelector("search input").focus({preventScroll: true}), scrollY)`)
		if p.do(chromedp.KeyEvent("row 3")); evaluate[float64](p, "scrollY") != before {
			t.Error("typing scrolled the page")
		}
		for range 3 {
			p.click("#scores button", "+")
		}
		p.wantCount("#scores .ring.found", 1)
		p.click("#scores button", "Fit")
		p.search("ZOE 17")
		p.wantText("#scores .tag.found", "Zoë 17")
		p.search("d")
		p.wantCount(".arrow.found", 2)
		p.wantCount("#loadings tr.found", 3)
		p.search("")
		p.wantCount(".found", 0)

		p.drag(.6, .02, .99, .98)
		p.wantText("#selection", "2 rows selected")
		want := "\ufeffname,row,kind,side\r\n" + imageLabel + `,1,"` + markupGroup + "\",left\r\n\"'" + formulaLabel + `",2,"` + markupGroup + "\",left\r\n"
		if got := p.download(); got != want {
			t.Errorf("the export is %q, want %q", got, want)
		}
		p.click("#selection button", "Clear")
		p.wantCount("#selection:not([hidden])", 0)
	})

	t.Run("groups", func(t *testing.T) {
		p := openAwkward(t)
		picture := func() string { return evaluate[string](p, `document.querySelector("#scores canvas").toDataURL()`) }
		before := picture()
		p.click("#scores .key", "plain")
		p.wantText(`#biplot [aria-pressed="true"]`, "plain (60)")
		if p.drag(.01, .01, .99, .99); picture() == before {
			t.Error("the points look as they did")
		}
		p.wantText("#selection", "60 rows selected")
		p.choose("#color", "side")
		p.choose("#marker", "kind")
		p.wantText("#scores .legend", "left (33)", "right (30)", "plain (60)")
		p.click("#ellipses", "")
		p.wantCount("#scores .ellipse", 2)
		p.choose("#color", "b")
		p.wantText("#scores .legend", " 300")
		p.wantCount(".ellipse", 0)
	})

	t.Run("zoom and keyboard", func(t *testing.T) {
		p := openAwkward(t)
		ticks := func() string { return strings.Join(p.texts("#scores text"), " ") }
		whole := ticks()
		p.click("#scores button", "+")
		zoomed := ticks()
		if p.drag(.9, .5, .1, .5); zoomed == whole || ticks() == zoomed {
			t.Errorf("the ticks were %s, then %s, then %s", whole, zoomed, ticks())
		}
		p.wantCount("#selection:not([hidden])", 0)
		if p.press("0"); ticks() != whole {
			t.Errorf("the ticks are %s, want %s", ticks(), whole)
		}
		p.press(kb.ArrowLeft + kb.ArrowLeft + kb.Enter)
		p.wantText("#tip", formulaLabel+" (row 2)")
		p.wantText("#selection", "1 row selected")
		p.press("+++")
		p.wantText("#scores .tag", formulaLabel)
		p.press(kb.Tab + kb.Enter)
		p.wantText(`#scores .key[aria-pressed="true"]:focus`, markupGroup)
	})

	t.Run("wine in the light, and on a phone in the dark", func(t *testing.T) {
		p := openReport(chromium, t, "pca", filepath.Join(testkit.Root(t), "examples", "wine.csv"), "--scale", "-k", "4", "--color", "cultivar")
		p.wantText(".facts", "Suggested k3by parallel analysis")
		p.wantText("td", "4.7059,36.20,36.20")
		p.wantText("#circle text", "alcohol", "proanthocyanins", "magnesium", "ash")
		p.wantLegible()
		p.search("ash")
		p.drag(.1, .1, .5, .5)
		p.wantAccessible()
		p.resize(390, 800)
		p.darken()
		p.choose("#scores select", "PC3 and PC4")
		p.wantLegible()
		if back := evaluate[string](p, `getComputedStyle(document.documentElement).backgroundColor`); back != "rgb(17, 21, 27)" {
			t.Errorf("the dark page is %s", back)
		}
		p.wantAccessible()
	})

	t.Run("rows in the order of time, on a phone", func(t *testing.T) {
		p := openReport(chromium, t, "pca", filepath.Join(testkit.Root(t), "examples", "pump-normal.csv"), "--scale", "-k", "2")
		p.resize(390, 800)
		p.search("2025-03-03T07:00")
		p.wantCount("#t2 .ring.found, #q .ring.found", 2)
		p.wantLegible()
		p.wantAccessible()
	})

	t.Run("a million rows", func(t *testing.T) {
		if !testkit.All() {
			t.Skip("the file is large")
		}
		var table strings.Builder
		table.WriteString("kind,x,y\n")
		for i := range 1_000_000 {
			fmt.Fprintf(&table, "%s,%d,%d\n", map[bool]string{false: "common", true: "rare"}[i == 654_320], i*i%1009, i%997)
		}
		p := openReport(chromium, t, "pca", writeTemporary(t, "million.csv", table.String()), "--color", "kind")
		p.wantText("#scores", "of 1,000,000 rows", "common (999,999)")
		p.search("rare")
		p.wantText("#scores .tag.found", "row 654321")
		p.click("search button", "Select")
		p.wantText("#selection", "1 row selected", "of 1,000,000 are drawn")
		p.search("nobody")
		p.wantText("search output", "Not found. The page holds only 12,", " of the 1,000,000 rows; add --scores FILE")
	})

	t.Run("rows that are not drawn", func(t *testing.T) {
		var table strings.Builder
		table.WriteString("name,kind,x,y\n")
		for i := 1; i <= 30_000; i++ { // x is so much the larger that it is the first score
			fmt.Fprintf(&table, "Zoë %d,%s,%d,%d\n", i, []string{"even", "odd"}[i%2], i, i/2%2)
		}
		p := openReport(chromium, t, "svd", writeTemporary(t, "many.csv", table.String()), "-k", "2", "--color", "kind")
		p.search("zoe 20001, zoe 20002, row 20003, zoe 20004, zoe 30001")
		p.wantText("search output", "Marked 4 rows; not found: zoe 30001")
		p.wantText("#scores .tag.found", "Zoë 20001", "Zoë 20004")
		p.click("search button", "Select")
		p.search("oe 2")
		p.wantText("search output", "of those drawn", "more match")
		if got, want := p.download(), "\ufeffname,row,kind\r\nZoë 20001,20001,odd\r\nZoë 20002,20002,even\r\nZoë 20003,20003,odd\r\nZoë 20004,20004,even\r\n"; got != want {
			t.Errorf("the export is %q, want %q", got, want)
		}
		p.click("#selection button", "Clear")
		p.search("zoe 20002")
		p.press(strings.Repeat("+", 14)) // so that no other row is as near to the mouse
		ring := p.box("#scores .ring.found", "")
		p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, ring[0]+ring[2]/2, ring[1]+ring[3]/2))
		p.wantText("#tip", "Zoë 20002 (row 20002)", "kind: even", "about 2000")
	})

	t.Run("customers with a number and a name", func(t *testing.T) {
		var table strings.Builder
		table.WriteString("id,customer,balance,x,y\n")
		want := "\ufeffname,row,customer,balance\r\n"
		for i := 1; i <= 24_000; i++ {
			fmt.Fprintf(&table, "%d,\"Ng, Zoë %d\",%d.25,%d,%d\n", 700_000+i, i, 3*i, i, i/2%2)
			if i > 20_000 && i <= 20_008 { // about half of them are drawn
				want += fmt.Sprintf("%d,%d,\"Ng, Zoë %d\",%d.25\r\n", 700_000+i, i, i, 3*i)
			}
		}
		p := openReport(chromium, t, "svd", writeTemporary(t, "customers.csv", table.String()), "-k", "2", "--id", "id,balance")
		p.search("ng, zoe 20001, 720002, Ng, Zoë 20003")
		p.wantText("search output", "Marked 3 rows")
		p.search("")
		evaluate[bool](p, `{
			const clipboardData = new DataTransfer();
			clipboardData.setData("text", [1, 2, 3, 4, 5, 6, 7, 8].map(i => "Ng, Zoë 2000" + i).concat("Ng, Zo").join("\r\n"));
			return document.querySelector("search input").dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
		}`)
		p.wantText("search output", "Marked 8 rows; not found: Ng, Zo")
		p.click("search button", "Select")
		p.search("row 1")
		if got := p.download(); got != want {
			t.Errorf("the export is %q, want %q", got, want)
		}
	})

	t.Run("4 variables", func(t *testing.T) {
		p := openReport(chromium, t, "pca", testkit.Data(t, "tables/penguins/penguins.csv"), "--scale", "--exclude", "year", "--color", "species", "--marker", "sex")
		p.wantLegible()
		p.hoverOnRightmost()
		p.wantText("#tip", "Gentoo (row 186)", "island: Biscoe", "sex: male")
	})

	t.Run("6,830 variables, and paper", func(t *testing.T) {
		p := openReport(chromium, t, "pca", testkit.Data(t, "tables/nci60/NCI60.csv"), "-k", "12", "--color", "labs", "--supplementary", "labs")
		p.wantLegible()
		p.search("data.4242")
		p.wantText("#biplot .tag.found", "data.4242")
		const table = "#circle + figure"
		p.choose(table+" select", "PC9 to PC12")
		p.click(table+" th button", "PC11")
		var shares []float64
		for _, text := range p.texts(table + " td:nth-child(4)")[:10] {
			share, _ := strconv.ParseFloat(text, 64)
			shares = append(shares, -share)
		}
		if !slices.IsSorted(shares) || shares[0] == shares[9] || shares[9] == 0 {
			t.Errorf("the contributions to PC11 are, negated, %v", shares)
		}
		p.choose(table+" select", "PC1 to PC8")
		p.resize(700, 1000) // A4 within its margins
		call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		if cut := evaluate[[]string](p, `dispatchEvent(new Event("beforeprint")) && [...document.querySelectorAll("td, th, .stage")]
			.filter(e => e.getBoundingClientRect().right > Math.min(700, e.closest("figure").getBoundingClientRect().right)).map(e => e.textContent)`); len(cut) > 0 {
			t.Errorf("paper loses %q", cut)
		}
		p.wantText(table+" thead", "PC8", "PC12")
	})
}
