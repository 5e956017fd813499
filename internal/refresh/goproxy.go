package refresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/module"
)

const maxMajor = 20

// moduleVersions lists a module and its later majors, which are modules of their own.
func (r refresher) moduleVersions(ctx context.Context, path string) ([]string, error) {
	if module.MatchPrefixPatterns(cmp.Or(r.Getenv("GONOPROXY"), r.Getenv("GOPRIVATE")), path) {
		return nil, errors.New("GONOPROXY or GOPRIVATE keeps this module from the proxies")
	}
	all, err := r.moduleList(ctx, path)
	if err != nil {
		return nil, err
	}
	for major := 2; major <= maxMajor; major++ {
		more, err := r.moduleList(ctx, fmt.Sprintf("%s/v%d", path, major))
		if err != nil && !isMissing(err) {
			return nil, err
		}
		if len(more) == 0 {
			break
		}
		all = append(all, more...)
	}
	return all, nil
}

// moduleList follows GOPROXY as Go does: after a comma the next proxy is asked
// only for what the last does not have, and after a pipe on any error.
func (r refresher) moduleList(ctx context.Context, path string) ([]string, error) {
	escaped, err := module.EscapePath(path)
	if err != nil {
		return nil, err
	}
	err = errors.New("GOPROXY names no proxy; set it to the URL of a Go module proxy, or install Go, whose own is then used")
	for alternatives := range strings.SplitSeq(cmp.Or(r.Getenv("GOPROXY"), r.DefaultGoProxy), ",") {
		asked := false
		for proxy := range strings.SplitSeq(alternatives, "|") {
			switch proxy = strings.TrimSpace(proxy); {
			case proxy == "":
				continue
			case proxy == "direct" || proxy == "off":
				return nil, err
			case !strings.Contains(proxy, "://"):
				proxy = "https://" + proxy
			}
			var list []byte
			if list, err = r.get(ctx, strings.TrimSuffix(proxy, "/")+"/"+escaped+"/@v/list"); err == nil {
				return strings.Fields(string(list)), nil
			}
			asked = true
		}
		if asked && !isMissing(err) {
			break
		}
	}
	return nil, err
}
