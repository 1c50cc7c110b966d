package cli

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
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
		ctx, cancel := context.WithTimeout(context.Background(), 9*time.Minute)
		t.Cleanup(cancel)
		ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.WindowSize(1200, 900), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.WSURLReadTimeout(5*time.Minute))...)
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
func openReport(chromium context.Context, t *testing.T, args ...string) browserPage {
	name := filepath.Join(t.TempDir(), "report.html")
	a := &app{stdout: io.Discard, stderr: io.Discard}
	defer a.close()
	command := a.rootCommand()
	command.SetArgs(append(args, "--report", name))
	if err := command.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/")}).String()
	ctx, cancel := chromedp.NewContext(chromium)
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
			events = append(events, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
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

// evaluate returns the value of an expression, or of its promise, once the page has drawn what it had to.
func evaluate[T any](p browserPage, format string, args ...any) T {
	p.Helper()
	const settled = `(async () => {
		const frame = () => new Promise(requestAnimationFrame);
		while (document.querySelector("[aria-busy]")) await frame();
		await frame();
		await frame();
	})()`
	script := settled + `.then(() => ` + fmt.Sprintf(format, args...) + `)`
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatal(err)
	}
	return value
}

func (p browserPage) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.Fatal(err)
	}
}

func call[P, R any](p browserPage, command cdp.Command[P, R], params P) R {
	p.Helper()
	result, err := chromedp.Call(p.ctx, command, params)
	if err != nil {
		p.Fatal(err)
	}
	return result
}

func (p browserPage) texts(selector string) []string {
	p.Helper()
	return evaluate[[]string](p, `[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector)
}

func (p browserPage) wantText(selector string, parts ...string) {
	p.Helper()
	text := strings.Join(p.texts(selector), ",")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%s lacks %q in %q", selector, part, text)
		}
	}
}

func (p browserPage) wantCount(selector string, want int) {
	p.Helper()
	if got := p.texts(selector); len(got) != want {
		p.Errorf("want %d of %s, got %q", want, selector, got)
	}
}

// box scrolls to the first element whose text starts so, and returns its left, top, width and height.
func (p browserPage) box(selector, text string) [4]float64 {
	p.Helper()
	return evaluate[[4]float64](p, `{
		const element = [...document.querySelectorAll(%q)].find(e => e.textContent.startsWith(%q));
		element.scrollIntoView({block: "center"});
		const {left, top, width, height} = element.getBoundingClientRect();
		return new Promise(done => requestAnimationFrame(() => done([left, top, width, height])));
	}`, selector, text)
}

func (p browserPage) click(selector, text string) {
	p.Helper()
	b := p.box(selector, text)
	p.do(chromedp.MouseClickXY(b[0]+b[2]/2, b[1]+b[3]/2))
}

// drag moves the pressed mouse between two places in the scores' axes, given as shares of their size.
func (p browserPage) drag(x0, y0, x1, y1 float64) {
	p.Helper()
	b := p.box("#scores .frame", "")
	at := func(kind input.DispatchMouseEventType, x, y float64) chromedp.Action[chromedp.Void] {
		return chromedp.MouseEvent(kind, b[0]+x*b[2], b[1]+y*b[3], chromedp.ButtonLeft, chromedp.ClickCount(1))
	}
	p.do(at(input.DispatchMouseEventTypeMousePressed, x0, y0), at(input.DispatchMouseEventTypeMouseMoved, x1, y1), at(input.DispatchMouseEventTypeMouseReleased, x1, y1))
}

func (p browserPage) choose(menu, option string) {
	p.Helper()
	evaluate[bool](p, `{
		const menu = document.querySelector(%q);
		menu.value = [...menu.options].find(o => o.text === %q).value;
		return menu.dispatchEvent(new Event("change"));
	}`, menu, option)
}

// press types into the chart of the scores.
func (p browserPage) press(keys string) {
	const selector = "#scores .stage"
	p.Helper()
	p.box(selector, "")
	evaluate[bool](p, `!document.querySelector(%q).focus()`, selector)
	p.do(chromedp.KeyEvent(keys))
}

func (p browserPage) search(query string) {
	p.Helper()
	evaluate[bool](p, `Object.assign(document.querySelector("search input"), {value: %q}).dispatchEvent(new Event("input"))`, query)
	evaluate[bool](p, "true")
}

// resize waits until the page has its new width and its charts have followed, which takes them a frame more.
func (p browserPage) resize(width, height int64) {
	p.Helper()
	p.do(chromedp.EmulateViewport(width, height))
	for resized := false; !resized; {
		resized = evaluate[bool](p, "innerWidth === %d", width)
	}
	evaluate[bool](p, "true")
}

func (p browserPage) darken() {
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
}

// wantLegible checks, by the browser's own measure, that no text of a chart is small
// or touches another or the edge, and that the page is no wider than the window.
func (p browserPage) wantLegible() {
	p.Helper()
	faults := evaluate[[]string](p, `{
		const faults = document.documentElement.scrollWidth > document.documentElement.clientWidth ? ["the page scrolls sideways"] : [];
		for (const svg of document.querySelectorAll(".stage > svg")) {
			const edge = svg.getBoundingClientRect();
			if (edge.width < 0.99 * svg.viewBox.baseVal.width || edge.right > svg.closest("figure").getBoundingClientRect().right) faults.push("a chart does not fit");
			const boxes = [...svg.querySelectorAll("text")].map(t => [t.getBoundingClientRect(), t.textContent]);
			boxes.forEach(([a, text], i) => {
				if (a.left < edge.left || a.right > edge.right || a.top < edge.top || a.bottom > edge.bottom) faults.push(text + " is clipped");
				for (const [b, other] of boxes.slice(0, i)) {
					if (a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom) faults.push(text + " touches " + other);
				}
			});
		}
		return faults;
	}`)
	if len(faults) > 0 {
		p.Errorf("%q", faults)
	}
}

// wantAccessible runs every rule of axe-core, whose script ECKART_AXE names.
func (p browserPage) wantAccessible() {
	p.Run("axe-core", func(t *testing.T) {
		script, err := os.ReadFile(os.Getenv("ECKART_AXE"))
		if err != nil {
			testkit.Missing(t, "axe-core, whose axe.min.js ECKART_AXE should name,")
		}
		p := browserPage{t, p.ctx}
		faults := evaluate[[]string](p, `{ if (!window.axe) { %s
			}
			return axe.run({preload: false, resultTypes: ["violations"], rules: {"target-size": {enabled: true}}})
				.then(r => r.violations.map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary));
		}`, script)
		if len(faults) > 0 {
			t.Error(strings.Join(faults, "\n"))
		}
	})
}

// hoverOnRightmost moves the mouse to the rightmost pixel that the scores have painted.
func (p browserPage) hoverOnRightmost() {
	b := p.box("#scores canvas", "")
	at := evaluate[[2]float64](p, `{
		const {width, height, data} = (canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height))(document.querySelector("#scores canvas"));
		for (let x = width - 1; x >= 0; x--) for (let y = 0; y < height; y++) {
			if (data[4 * (y * width + x) + 3]) return [x / width, y / height];
		}
	}`)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, b[0]+at[0]*b[2], b[1]+at[1]*b[3]))
}

// download presses the button that exports the selection, and returns the file.
func (p browserPage) download() string {
	dir := p.TempDir()
	call(p, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir})
	p.click("#selection button", "Download")
	for p.ctx.Err() == nil {
		if text, _ := os.ReadFile(filepath.Join(dir, "selection.csv")); len(text) > 0 {
			return string(text)
		}
		time.Sleep(20 * time.Millisecond)
	}
	p.Fatal("no file came")
	return ""
}
