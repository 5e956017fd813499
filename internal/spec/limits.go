package spec

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Limits on input.
const (
	// MaxFileSize is the size in bytes of the largest file that is read.
	MaxFileSize = 4 << 20
	// MaxDocuments is the number of documents that one run takes.
	MaxDocuments = 2000
	// maxValues bounds one file's keys and values once its aliases are expanded.
	maxValues = 500_000
	// maxDepth is far deeper than any document needs, and stops an alias that
	// contains itself.
	maxDepth = 100
	// maxIndent bounds the depth of YAML before it is parsed.
	maxIndent = 2 * maxDepth
	// maxEntries bounds one list or map, each of whose entries may get findings.
	maxEntries = 10_000
	// maxName is far longer than any legal name. Each finding repeats the name.
	maxName = 1000
	// maxPath is far longer than the path of any field but a map's key.
	maxPath = 200
	// maxFindings is the number of mistakes at which the reader gives up.
	maxFindings = 200
	// maxReported bounds the reader's findings and the later ones together.
	maxReported = 1000
)

// flaw is a mistake that keeps a file or a document from being read.
type flaw struct {
	line          int
	problem, cure string
}

func tooManyValues(line int) *flaw {
	return &flaw{line, fmt.Sprintf("the file has over %d keys and values", maxValues), "split it, or check that this is the file you meant"}
}

func tooDeep(line int) *flaw {
	return &flaw{line, fmt.Sprintf("values are nested more than %d deep", maxDepth), "check that this is the file you meant"}
}

// isDeep reports whether a line starts a value beyond maxIndent.
func isDeep(line []byte) bool {
	line = bytes.TrimRight(line, " \t\n")
	indent := line[:len(line)-len(bytes.TrimLeft(line, " \t-?:"))]
	// Only blanks count: a row of dashes in a block of text opens no level.
	return bytes.Count(indent, []byte(" "))+bytes.Count(indent, []byte("\t")) > maxIndent
}

// screen refuses YAML on which the parser itself would take minutes or
// gigabytes, as it does on 4 MiB of "a,".
func screen(text []byte) *flaw {
	number, marks := 0, 0
	for line := range bytes.Lines(text) {
		number++
		// Each mark brings at most a key and a value.
		switch marks += countMarks(line); {
		case 2*marks > maxValues:
			return tooManyValues(number)
		case isDeep(line):
			// The parser goes through the comments again for each level that it leaves.
			return tooDeep(number)
		case bytes.HasPrefix(line, []byte("%TAG")):
			// Its prefix would be copied into every value that uses it.
			return &flaw{number, "YAML tags are not supported", "remove this line"}
		case bytes.ContainsAny(line, "\u0085\u2028\u2029"):
			// The parser ends a line there, and editors do not.
			return &flaw{number, "this line holds a Unicode line separator", invisibleCure}
		}
	}
	return nil
}

// countMarks counts what may start a value or a comment.
func countMarks(text []byte) (count int) {
	for i, c := range text {
		switch c {
		case ',', '[', '{':
			count++
		case ':', '-', '?':
			if i+1 == len(text) || text[i+1] <= ' ' {
				count++
			}
		case '#':
			if i == 0 || text[i-1] <= ' ' {
				count++
			}
		}
	}
	return count
}

// expansion counts a file's values as if its aliases were written out.
type expansion struct{ left int }

// check charges for a node, and fails where the count or the depth runs out.
func (e *expansion) check(node *yaml.Node, depth int) *flaw {
	// Long text is charged too, or a few aliases of it would fill the memory.
	switch e.left -= 1 + len(node.Value)/64; {
	case e.left < 0:
		return tooManyValues(node.Line)
	case depth > maxDepth:
		return tooDeep(node.Line)
	case node.Kind == yaml.AliasNode && e.check(node.Alias, depth+1) != nil:
		return &flaw{
			node.Line, fmt.Sprintf("with its aliases expanded, the file is endless, over %d deep or has over %d keys and values", maxDepth, maxValues),
			"remove the aliases that refer to themselves or to other aliases",
		}
	}
	for _, child := range node.Content {
		if found := e.check(child, depth+1); found != nil {
			return found
		}
	}
	return nil
}
