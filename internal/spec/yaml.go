package spec

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// searchBudget bounds the bytes that are parsed again to find a mistake's line.
	searchBudget = 4 * MaxFileSize

	invisibleCure = "remove the invisible character from this line"
)

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	tabIndent     = regexp.MustCompile(`^[ -]*\t`)
)

// parseYAML passes each document to read, for as long as that returns true.
func parseYAML(text []byte, read func(*yaml.Node) bool) *flaw {
	if found := screen(text); found != nil {
		return found
	}
	// The parser knows only the older number, though it follows the newer rules.
	if bytes.HasPrefix(text, []byte("%YAML 1.2")) {
		text = bytes.Replace(text, []byte("1.2"), []byte("1.1"), 1)
	}
	rest := bytes.NewReader(text)
	if eachDocument(rest, read) == nil {
		return nil
	}
	return syntaxFlaw(text, len(text)-rest.Len())
}

func eachDocument(text io.Reader, read func(*yaml.Node) bool) error {
	for documents := yaml.NewDecoder(text); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !read(document.Content[0]) {
			return nil
		}
	}
}

// syntaxFlaw finds the mistake that the parser met before the offset reached.
// The parser's own line is often that of the enclosing block, or off by one, so
// this looks for the fewest lines that fail as the whole text does.
func syntaxFlaw(text []byte, reached int) *flaw {
	lineEnds := []int{0}
	for line := range bytes.Lines(text) {
		if end := lineEnds[len(lineEnds)-1]; end <= reached {
			lineEnds = append(lineEnds, end+len(line))
		}
	}
	last := len(lineEnds) - 1
	message := complaint(text)
	parts := parserMessage.FindStringSubmatch(message)
	first, _ := strconv.Atoi(parts[1])
	first = min(max(first-1, 1), last)

	// The parser's line is often right, and so is tried first.
	for middle, spent := first, 0; first < last && spent < searchBudget; middle = (first + last) / 2 {
		if complaint(text[:lineEnds[middle]]) == message {
			last = middle
		} else {
			first = middle + 1
		}
		spent += searchCost(text[:lineEnds[middle]])
	}

	before, line := text[lineEnds[max(last-2, 0)]:lineEnds[last-1]], text[lineEnds[last-1]:lineEnds[last]]
	return &flaw{last, "not valid YAML: " + parts[2], syntaxCure(parts[2], before, line)}
}

func syntaxCure(problem string, before, line []byte) string {
	const noBreakSpace = "\u00a0"
	switch {
	case strings.HasPrefix(problem, "unknown anchor"):
		return "define the anchor before its use, or quote a value that starts with *"
	case tabIndent.Match(line):
		return "indent with spaces, not tabs"
	case bytes.HasPrefix(line, []byte("```")):
		return "remove the Markdown fence lines"
	case bytes.Contains(line, []byte(noBreakSpace)), bytes.Contains(before, []byte(noBreakSpace)):
		return "replace the no-break space on this line or the one before with a plain one"
	case strings.HasPrefix(problem, "control characters"):
		return invisibleCure
	case strings.HasSuffix(problem, "cannot start any token"):
		return "put a value that starts with @, % or ` in quotes"
	}
	return "check the indentation, quotes and brackets on this line and the one before"
}

// searchCost charges for values too, which cost the parser far more than bytes.
func searchCost(text []byte) int {
	return len(text) + 16*countMarks(text)
}

// complaint returns the parser's message about a text, or "" if it has none.
func complaint(text []byte) string {
	// The parser takes the first line for no line, and names another in its place.
	shifted := bytes.NewReader(slices.Concat([]byte("\n"), text))
	if err := eachDocument(shifted, func(*yaml.Node) bool { return true }); err != nil {
		return err.Error()
	}
	return ""
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n"))
}
