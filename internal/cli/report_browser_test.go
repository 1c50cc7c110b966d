package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/eckart-go/eckart/internal/testkit"
)

// browserPage is a report that is open in Chromium.
type browserPage struct {
	*testing.T
	ctx context.Context
}

// startBrowser starts Chromium, without its sandbox only under root, as chromedp does.
func startBrowser(t *testing.T) context.Context {
	if testing.Short() {
		t.Skip("a browser is slow to start")
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
		t.Cleanup(cancel)
		ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.WindowSize(1200, 900), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
		t.Cleanup(cancel)
		ctx, cancel = chromedp.NewContext(ctx)
		t.Cleanup(cancel)
		if err := chromedp.Do(ctx); err != nil {
			t.Fatal(err)
		}
		return ctx
	}
	testkit.Missing(t, "Chromium")
	return nil
}

// openReport runs a command with --report and opens the page. The test fails if
// the page complains on the console or makes a request.
func openReport(browser context.Context, t *testing.T, args ...string) browserPage {
	name := filepath.Join(t.TempDir(), "report.html")
	a := &app{stdout: io.Discard, stderr: io.Discard}
	defer a.close()
	command := a.rootCommand()
	command.SetArgs(append(args, "--report", name))
	if err := command.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/")}).String()
	ctx, cancel := chromedp.NewContext(browser)
	var mutex sync.Mutex
	var events []string
	err := chromedp.Listen(ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "data:") {
				events = append(events, e.Request.URL)
			}
		case *log.EventEntryAdded:
			events = append(events, e.Entry.Text)
		case *runtime.EventExceptionThrown:
			events = append(events, e.ExceptionDetails.Text)
		case *runtime.EventConsoleAPICalled:
			events = append(events, "a call to the console")
		}
	})
	t.Cleanup(func() {
		cancel()
		mutex.Lock()
		defer mutex.Unlock()
		if !slices.Equal(events, []string{address}) {
			t.Errorf("want only the request for the page, got %q", events)
		}
	})
	if err == nil {
		err = chromedp.Do(ctx, chromedp.Navigate(address))
	}
	if err != nil {
		t.Fatal(err)
	}
	return browserPage{t, ctx}
}

func evaluate[T any](p browserPage, script string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		p.Fatal(err)
	}
	return value
}

func (p browserPage) wantText(selector string, parts ...string) {
	p.Helper()
	text := evaluate[string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join()`, selector))
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%s lacks %q in %q", selector, part, text)
		}
	}
}

// wantLegible checks, by the browser's own measure, that in no figure and on no
// choice of axes does a text touch another or the edge.
func (p browserPage) wantLegible() {
	p.Helper()
	faults := evaluate[[]string](p, `(() => {
		const faults = [], chooser = document.querySelector("#scores select");
		for (let choice = 0; choice < (chooser?.length ?? 1); choice++) {
			if (chooser) { chooser.selectedIndex = choice; chooser.dispatchEvent(new Event("change")); }
			for (const svg of document.querySelectorAll(".stage > svg")) {
				const edge = svg.getBoundingClientRect();
				const boxes = [...svg.querySelectorAll("text")].map(t => [t.getBoundingClientRect(), t.textContent]);
				boxes.forEach(([a, text], i) => {
					if (a.left < edge.left || a.right > edge.right || a.top < edge.top || a.bottom > edge.bottom) faults.push(text + " is clipped");
					for (const [b, other] of boxes.slice(0, i)) {
						if (a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom) faults.push(text + " touches " + other);
					}
				});
			}
		}
		return faults;
	})()`)
	if len(faults) > 0 {
		p.Errorf("%q", faults)
	}
}

// hoverOnRightmost moves the mouse to the rightmost pixel that the scores have painted.
func (p browserPage) hoverOnRightmost() {
	at := evaluate[[2]float64](p, `(() => {
		const canvas = document.querySelector("#scores canvas");
		const frame = canvas.getBoundingClientRect(), zoom = frame.width / canvas.width;
		const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
		for (let x = canvas.width - 1; x >= 0; x--) for (let y = 0; y < canvas.height; y++) {
			if (pixels[4 * (y * canvas.width + x) + 3]) return [frame.left + zoom * x, frame.top + zoom * y];
		}
	})()`)
	if err := chromedp.Do(p.ctx, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1])); err != nil {
		p.Fatal(err)
	}
}

func TestReportInABrowser(t *testing.T) {
	browser := startBrowser(t)

	t.Run("markup, axes and hover", func(t *testing.T) {
		const image, script, variable, group = `<img src=x.png>`, `</script><script>console.log(1)</script><!--`, `</text><b>"a"</b>`, `<i>&amp;</i>`
		// The components are close to the columns, and one row leads on each.
		records := [][]string{{"name", "kind", variable, "b", "c", "d"}, {image, group, "900", "0", "0", "0"}, {script, group, "0", "300", "0", "0"}}
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 60 {
			record := []string{fmt.Sprint("r", i), "plain"}
			for j := range 4 {
				record = append(record, fmt.Sprint(random.NormFloat64()*50/math.Pow(3, float64(j))))
			}
			records = append(records, record)
		}
		var table strings.Builder
		name := filepath.Join(t.TempDir(), "a&b.csv")
		if err := csv.NewWriter(&table).WriteAll(records); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(table.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		p := openReport(browser, t, "pca", name, "-k", "3", "--color", "kind")
		if err := chromedp.Do(p.ctx, chromedp.EmulateViewport(1200, 4000)); err != nil {
			t.Fatal(err)
		}
		p.wantText("h1", "PCA of a&b.csv")
		p.wantText("#biplot", variable, group+" (2)")
		p.wantText("th", variable, image, script)
		p.wantText("#scores text", "PC1 (", "PC2 (")
		p.hoverOnRightmost()
		p.wantText("#tip", image+" (row 1)", group, "PC1: 8")

		evaluate[bool](p, `{ const s = document.querySelector("#scores select"); s.value = "PC2 and PC3"; s.dispatchEvent(new Event("change")) }`)
		p.wantText("#scores text", "PC2 (", "PC3 (")
		p.wantText("#circle text", "PC3 (")
		p.hoverOnRightmost()
		p.wantText("#tip", script+" (row 2)", "PC2: 2")
		if n := evaluate[int](p, `document.querySelectorAll("img, b, i, script").length`); n != 3 {
			t.Errorf("the page has %d such elements, want its own 3 scripts", n)
		}
	})
	t.Run("wine", func(t *testing.T) {
		p := openReport(browser, t, "pca", filepath.Join(testkit.Root(t), "examples", "wine.csv"), "--scale", "-k", "4", "--color", "cultivar")
		p.wantText("#circle text", "alcohol", "proanthocyanins", "magnesium", "ash")
		p.wantLegible()
	})
	t.Run("4 variables", func(t *testing.T) {
		openReport(browser, t, "pca", testkit.Data(t, "tables/iris/iris.csv"), "--color", "Petal.Width").wantLegible()
	})
	t.Run("6,830 variables", func(t *testing.T) {
		openReport(browser, t, "pca", testkit.Data(t, "tables/nci60/NCI60.csv"), "-k", "4", "--color", "labs").wantLegible()
	})
}
