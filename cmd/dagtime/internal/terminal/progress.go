package terminal

import (
	"fmt"
	"io"
	"time"
)

// redrawInterval is also the delay before the first drawing, so that short work shows no progress.
const redrawInterval = 100 * time.Millisecond

const eraseLine = "\r\x1b[K"

// Progress is a counter on the last line of a terminal. It is not safe for concurrent use.
type Progress struct {
	writer    io.Writer
	label     string
	drawnAt   time.Time
	isVisible bool
}

// NewProgress returns a Progress that draws on writer.
func NewProgress(writer io.Writer, label string) *Progress {
	return &Progress{writer: writer, label: label, drawnAt: time.Now()}
}

// Update redraws the counter, unless it did so within redrawInterval.
func (p *Progress) Update(doneCount, totalCount int) {
	if time.Since(p.drawnAt) >= redrawInterval {
		p.drawnAt, p.isVisible = time.Now(), true
		fmt.Fprintf(p.writer, "%s%s %d/%d", eraseLine, p.label, doneCount, totalCount)
	}
}

// Clear erases the counter.
func (p *Progress) Clear() {
	if p.isVisible {
		p.isVisible = false
		fmt.Fprint(p.writer, eraseLine)
	}
}
