package cli

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const stdinPath = "-"

var extensions = []string{"yaml", "yml", "json"}

func filesFlag(cmd *cobra.Command, usage string) *[]string {
	paths := cmd.Flags().StringArrayP("filename", "f", nil, usage)
	_ = cmd.MarkFlagFilename("filename", extensions...)
	return paths
}

// documentsFlag adds the -f of a command that cannot do without it.
func documentsFlag(cmd *cobra.Command) *[]string {
	paths := filesFlag(cmd, "a file, a folder of .yaml, .yml and .json files, or - for standard input; repeatable")
	_ = cmd.MarkFlagRequired("filename")
	return paths
}

// read reads the documents of -f. Mistakes inside them are left in the reader's findings.
func (a *app) read(paths []string, namespace string) (*spec.Reader, error) {
	files, err := expand(paths)
	if err != nil {
		return nil, err
	}
	reader := &spec.Reader{Namespace: cmp.Or(a.namespace, namespace, metav1.NamespaceDefault), OnlyNamespace: a.namespace != ""}
	var empty finding.List
	for _, file := range files {
		data, err := a.readLimited(file)
		if err != nil {
			return nil, unreadable(file, err)
		}
		if file == stdinPath {
			file = "<stdin>"
		}
		reader.ReadFile(file, data)
		if len(data) == 0 {
			// This is what a failed export or pipe leaves.
			empty = append(empty, v1.Finding{
				Severity: v1.SeverityWarning, File: file, Line: 1, Problem: "the file is empty", Cure: "check what wrote it, or leave it out",
			})
		}
	}
	if len(reader.Set.Objects()) == 0 && len(reader.Findings) == 0 {
		return nil, refuse("there are no documents in %s; \"slipway init\" writes some to start from", finding.Printable(strings.Join(paths, ", ")))
	}
	reader.Findings = append(reader.Findings, empty...)
	return reader, nil
}

// expand replaces each folder with the files directly in it, and drops repeats.
func expand(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	add := func(file string) {
		// The path itself stays as typed: cleaning would turn "./-" into standard input.
		key := file
		if target, err := filepath.EvalSymlinks(file); err == nil && file != stdinPath {
			key, _ = filepath.Abs(target)
		}
		if !seen[key] {
			seen[key] = true
			files = append(files, file)
		}
	}
	for _, path := range paths {
		if path == "" {
			return nil, refuse("-f is empty; give it a file, a folder or -")
		}
		if info, err := os.Stat(path); path == stdinPath || err != nil || !info.IsDir() {
			add(path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, unreadable(path, err)
		}
		for _, entry := range entries {
			// Hidden files are editors' locks and other tools' settings.
			name := entry.Name()
			if !entry.IsDir() && name[0] != '.' && slices.Contains(extensions, strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))) {
				add(filepath.Join(path, name))
			}
		}
	}
	return files, nil
}

// readLimited stops one byte past the limit, which is enough for the reader to refuse.
func (a *app) readLimited(path string) ([]byte, error) {
	source := a.Stdin
	if path != stdinPath {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	return io.ReadAll(io.LimitReader(source, spec.MaxFileSize+1))
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return refuse("cannot read %s: %v; give -f a file, a folder or -", finding.Printable(path), err)
}

// judge reviews documents with no manager and no site. With mayArrive, what
// they refer to may be held by a manager.
func (a *app) judge(reader *spec.Reader, mayArrive bool) (*review.Result, finding.List) {
	// What looks missing may be in a document that could not be read.
	lenient := mayArrive || reader.Partial
	options := review.Options{Providers: a.providers, MayArrive: lenient, Schemas: crdschema.New(install.CRDs()), Catalogue: sync.OnceValues(a.localCatalogue)}
	if !lenient {
		options.Held.Stack.BuiltIn = buildinfo.Read().ClusterAPI
	}
	result := review.Documents(&reader.Set, options)
	if lenient {
		return result, reader.With(result.Findings.Errors())
	}
	return result, reader.With(result.Findings)
}
