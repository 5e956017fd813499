package nodeimage

import (
	"fmt"
	"strings"
)

// Problem is one reason why a build was refused.
type Problem struct {
	// What says what is wrong, and Cure what to do about it.
	What, Cure string
}

// InputError reports bad options or missing prerequisites. Build returns it,
// as a pointer, only when no image or layer has been made.
type InputError struct {
	Problems []Problem
}

// Error lists the problems with their cures, one to a line.
func (e *InputError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = fmt.Sprintf("%s: %s", p.What, p.Cure)
	}
	return strings.Join(lines, "\n")
}

// refuse returns an InputError, or nil if there are no problems.
func refuse(problems ...Problem) error {
	if len(problems) == 0 {
		return nil
	}
	return &InputError{Problems: problems}
}
