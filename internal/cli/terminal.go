package cli

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"
)

// terminal returns a stream's descriptor if a person is at its other end.
func terminal(stream any) (int, bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// confirm asks before something that cannot be undone. With nobody to ask, it refuses.
func (a *app) confirm(what string) error {
	if _, ok := terminal(a.Stdin); !ok {
		return refuse("this would %s; pass --yes to go ahead", what)
	}
	_, _ = fmt.Fprintf(a.Stderr, "This will %s. Go ahead? [y/N] ", what)
	answer, _ := bufio.NewReader(a.Stdin).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return refuse("not confirmed; nothing was changed")
	}
	return nil
}

// progress shows a changing table on stderr: redrawn in place on a terminal,
// and elsewhere as a plain line for each row that changed.
type progress struct {
	app     *app
	started time.Time
	// drawn is the number of lines to go back over; said is what was last printed.
	drawn int
	said  []string
}

func (a *app) newProgress() *progress { return &progress{app: a, started: time.Now()} }

func (p *progress) show(rows [][]string) {
	elapsed := time.Since(p.started).Truncate(time.Second)
	if fd, ok := terminal(p.app.Stderr); ok && p.app.Getenv("TERM") != "dumb" {
		if width, height, err := term.GetSize(fd); err == nil && width > 1 && height > 3 {
			p.redraw(table(rows), elapsed, width, height)
			return
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.TrimSpace(table([][]string{row})[0])
		if !slices.Contains(p.said, lines[i]) {
			p.app.sayf("%6s  %s", elapsed, lines[i])
		}
	}
	p.said = lines
}

// redraw keeps within the screen, since the cursor cannot go back over a line
// that wrapped or scrolled away.
func (p *progress) redraw(lines []string, elapsed time.Duration, width, height int) {
	if room := height - 3; len(lines) > room {
		lines = append(lines[:room], fmt.Sprintf("... and %d more", len(lines)-room))
	}
	lines = append(lines, elapsed.String())

	var frame strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&frame, "\x1b[%dF", p.drawn)
	}
	for _, line := range lines {
		runes := []rune(line)
		frame.WriteString(string(runes[:min(len(runes), width-1)]) + "\x1b[K\n")
	}
	_, _ = fmt.Fprint(p.app.Stderr, frame.String(), "\x1b[J")
	p.drawn = len(lines)
}
