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

// searchBudget bounds the bytes that are parsed again to find a mistake's line.
const searchBudget = 4 * MaxFileSize

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	tabIndent     = regexp.MustCompile(`^[ -]*\t`)
)

// parseYAML passes each document to read, for as long as that returns true.
func parseYAML(text []byte, read func(*yaml.Node) bool) *flaw {
	if line := crowdedAt(text); line > 0 {
		return tooManyValues(line)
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

	for spent := 0; first < last && spent < searchBudget; {
		middle := (first + last) / 2
		if complaint(text[:lineEnds[middle]]) == message {
			last = middle
		} else {
			first = middle + 1
		}
		spent += searchCost(text[:lineEnds[middle]])
	}

	cure := "check the indentation, quotes and brackets on this line and the one before"
	switch {
	case strings.HasPrefix(parts[2], "unknown anchor"):
		cure = "define the anchor before its use, or quote a value that starts with *"
	case tabIndent.Match(text[lineEnds[last-1]:lineEnds[last]]):
		cure = "indent with spaces, not tabs"
	case strings.HasPrefix(parts[2], "control characters"):
		cure = "remove the invisible character from this line"
	case strings.HasSuffix(parts[2], "cannot start any token"):
		cure = "put a value that starts with @, % or ` in quotes"
	}
	return &flaw{last, "not valid YAML: " + parts[2], cure}
}

// searchCost charges for values too, which cost the parser far more than bytes.
func searchCost(text []byte) int {
	return len(text) + 16*countSeparators(text)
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
