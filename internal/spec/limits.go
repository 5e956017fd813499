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

// crowdedAt returns the line by which YAML has too many values, or zero. It
// comes before parsing, since the parser needs a gigabyte for 4 MiB of "a,".
func crowdedAt(text []byte) int {
	number, separators := 0, 0
	for line := range bytes.Lines(text) {
		number++
		// Each separator brings at most a key and a value.
		if separators += countSeparators(line); 2*separators > maxValues {
			return number
		}
	}
	return 0
}

func countSeparators(text []byte) (count int) {
	for i, c := range text {
		switch c {
		case ',', '[', '{':
			count++
		case ':', '-', '?':
			// YAML's line breaks include some beyond ASCII.
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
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
		return &flaw{node.Line, fmt.Sprintf("values are nested more than %d deep", maxDepth), "check that this is the file you meant"}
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
