package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progress is a bar that appears once there are several files to count.
type progress struct {
	w        io.Writer
	activity string
	once     sync.Once
	bar      *progressbar.ProgressBar
}

func (p *progress) onTerminal() bool {
	file, ok := p.w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (p *progress) step(total int) {
	if total < 2 {
		return
	}
	p.once.Do(func() {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription(p.activity),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(50*time.Millisecond))
	})
	p.bar.Add(1)
}

func (p *progress) clear() {
	if p.bar != nil {
		p.bar.Clear()
	}
}
