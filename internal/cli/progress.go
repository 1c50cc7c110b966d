package cli

import (
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/eckart-go/eckart/internal/report/summary"
)

// progress draws a bar on a terminal once work has lasted long enough to need
// one. Until start is called, it draws nothing.
type progress struct {
	mutex   sync.Mutex
	out     io.Writer // nil unless running
	stage   string
	measure func() (done, total int64)
	bar     *progressbar.ProgressBar
	drawn   string // the stage that bar shows
}

func (p *progress) start(out io.Writer) {
	p.mutex.Lock()
	p.out = out
	p.mutex.Unlock()
	go func() {
		time.Sleep(700 * time.Millisecond)
		for p.draw() {
			time.Sleep(100 * time.Millisecond)
		}
	}()
}

// follow shows a stage whose progress measure gives; a total of 0 is unknown.
func (p *progress) follow(stage string, measure func() (done, total int64)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.stage, p.measure = stage, measure
}

// report is a [matrix.Progress].
func (p *progress) report(stage string, done, total int) {
	p.follow(stage, func() (int64, int64) { return int64(done), int64(total) })
}

func (p *progress) draw() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.out == nil || p.measure == nil {
		return p.out != nil
	}
	done, total := p.measure()
	if total <= 0 {
		total = -1 // a spinner
	}
	if p.bar == nil || p.drawn != p.stage || total > 0 && p.bar.GetMax64() != total {
		p.erase()
		p.drawn = p.stage
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(summary.Printable(p.stage)),
			progressbar.OptionSetWidth(30), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetRenderBlankState(true))
	}
	if total > 0 {
		done = min(done, total-1) // a full bar would stop drawing
	}
	_ = p.bar.Set64(done) // a bar that cannot be drawn is no reason to stop the work
	return true
}

func (p *progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

// around runs show with the bar out of its way.
func (p *progress) around(show func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	show()
}

func (p *progress) stop() {
	p.around(func() { p.out = nil })
}
