package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/catalogues"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/refresh"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const maxReleasesShown = 4

// refreshReport is the output of "versions refresh -o".
type refreshReport struct {
	Components []refresh.Result `json:"components"`
}

func (a *app) versionsRefresh() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refresh [NAME...]",
		Short: "Look for new releases, and add them to the local catalogue",
		Long: `Asks Go module proxies, Helm repositories and registries for each component's
releases, and reads a new provider's contract from its metadata.yaml. What is
new goes into ` + catalogues.RefreshedFile + ` in $SLIPWAY_HOME. No pin and no
cluster changes.

It follows GOPROXY, HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and Docker's logins. A
source that fails is shown as "not checked" and makes the exit code 1; what the
others gave is kept.`,
		Example: `  slipway versions refresh
  slipway versions refresh proxmox cilium --dry-run`,
		ValidArgsFunction: a.completeComponents,
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "show what is new, and write nothing")
	timeout := cmd.Flags().Duration("timeout", refresh.DefaultTimeout, "time for each component, waits for rate limits included")
	output := outputFlag(cmd, "print what was found as data")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *timeout <= 0 {
			return refuse("--timeout must be above zero; give one like 30s")
		}
		home, err := a.home()
		if err != nil {
			return err
		}
		catalogue, err := catalogues.LoadToRefresh(string(home))
		if err != nil {
			return refuse("%s: %v", finding.Printable(string(home)), err)
		}
		names, err := refreshable(catalogue, args)
		if err != nil {
			return err
		}
		a.sayf("Looking up %s.", finding.Count(len(names), "component"))
		var speaking sync.Mutex
		results := refresh.Run(cmd.Context(), catalogue, names, refresh.Options{
			Getenv: a.Getenv, DefaultGoProxy: installedGoProxy(cmd.Context()), Keychain: authn.DefaultKeychain, Timeout: *timeout,
			Waiting: func(host string, pause time.Duration) {
				speaking.Lock()
				defer speaking.Unlock()
				a.sayf("%s is busy; waiting %s.", finding.Printable(host), pause.Round(100*time.Millisecond))
			},
		})
		if found := foundIn(results); len(found) > 0 && !*dryRun {
			if err := catalogues.Add(cmd.Context(), string(home), found); err != nil {
				return err
			}
			defer a.sayf("Wrote %s.", finding.Printable(filepath.Join(string(home), catalogues.RefreshedFile)))
		}
		return a.showRefresh(*output, catalogue, results)
	}
	return cmd
}

// refreshable returns the named components, or all that have an upstream.
func refreshable(catalogue *versions.Catalogue, named []string) ([]string, error) {
	all := slices.DeleteFunc(catalogue.Names(), func(name string) bool { return catalogue.Upstream(name).String() == "" })
	if len(named) == 0 {
		return all, nil
	}
	for _, name := range named {
		if catalogue.Role(name) == "" {
			return nil, refuse("the catalogue has no component %s; %s", finding.Quote(name), finding.Pick(name, all))
		} else if !slices.Contains(all, name) {
			return nil, refuse(`the catalogue does not say where the releases of %s are listed; give it an "upstream" in %s`, name, catalogues.OverrideFile)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(named))), nil
}

func foundIn(results []refresh.Result) map[string]versions.Found {
	found := map[string]versions.Found{}
	for _, result := range results {
		if result.Checked {
			found[result.Name] = versions.Found{From: result.From, Read: versions.Date(utcDate()), Releases: result.Releases, Contracts: result.Contracts}
		}
	}
	return found
}

func (a *app) showRefresh(as format, before *versions.Catalogue, results []refresh.Result) error {
	rows, failed := [][]string{{"COMPONENT", "NEWEST BEFORE", "NEW"}}, 0
	for _, result := range results {
		rows = append(rows, []string{result.Name, cmp.Or(before.Newest(result.Name), "unknown"), describeNews(before, result)})
		if result.NotChecked != "" {
			failed++
		}
	}
	if as == "" {
		a.printTable(rows)
	} else if err := a.encode(as, refreshReport{results}); err != nil {
		return err
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s could not be fully checked; run it again for those", failed, finding.Count(len(results), "component"))
	}
	return nil
}

func describeNews(before *versions.Catalogue, result refresh.Result) string {
	var parts, undocumented []string
	if hidden := len(result.Releases) - maxReleasesShown; hidden > 0 {
		parts = append(parts, fmt.Sprintf("%s and %d older", strings.Join(result.Releases[hidden:], ", "), hidden))
	} else if len(result.Releases) > 0 {
		parts = append(parts, strings.Join(result.Releases, ", "))
	}
	for _, minor := range slices.SortedFunc(maps.Keys(result.Contracts), versions.Compare) {
		parts = append(parts, fmt.Sprintf("%s implements %s", minor, result.Contracts[minor]))
	}
	for _, release := range result.Releases {
		if before.Undocumented(result.Name, release) {
			undocumented = append(undocumented, versions.Minor(release))
		}
	}
	if len(undocumented) > 0 {
		parts = append(parts, "declared support unknown for "+finding.Choices(slices.Compact(undocumented)))
	}
	if result.NotChecked != "" {
		parts = append(parts, "not checked: "+result.NotChecked)
	}
	return cmp.Or(strings.Join(parts, "; "), "nothing")
}

// installedGoProxy is the one that this machine's Go uses, which may be the site's own. Without Go there is none.
func installedGoProxy(ctx context.Context) string {
	ask := exec.CommandContext(ctx, "go", "env", "GOPROXY")
	// In a module that wants a newer Go, it would fetch that first.
	ask.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	proxy, _ := ask.Output()
	return strings.TrimSpace(string(proxy))
}
