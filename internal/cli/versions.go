package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/catalogues"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const maxComponentsNamed = 200

func (a *app) versions() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "versions",
		Short: "Find, check and explain versions that fit together",
		Long: `Answers from the catalogue: the built-in facts, the releases that "refresh"
found, and catalogue.yaml in $SLIPWAY_HOME. None of these commands changes a
cluster or a manager.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.versionsSolve(), a.versionsCheck(), a.versionsPath(), a.versionsRefresh())
	return cmd
}

// localCatalogue is that of $SLIPWAY_HOME, whichever manager is named.
func (a *app) localCatalogue() (*versions.Catalogue, error) {
	home, homeless := plane.FindHome(a.Getenv)
	if homeless != nil {
		return versions.Builtin(), nil //nolint:nilerr // With no home there are no files to add.
	}
	catalogue, err := catalogues.Load(string(home))
	if err != nil {
		return nil, refuse("%s: %v", finding.Printable(string(home)), err)
	}
	return catalogue, nil
}

func utcDate() string { return time.Now().UTC().Format(time.DateOnly) }

// parseComponents reads NAME or NAME@VERSION, separated by commas or as several arguments.
func parseComponents(args []string) (map[string]string, error) {
	named := map[string]string{}
	for _, arg := range args {
		for item := range strings.SplitSeq(arg, ",") {
			name, version, versioned := strings.Cut(strings.TrimSpace(item), "@")
			if name == "" || versioned && version == "" {
				return nil, refuse("%s is not NAME or NAME@VERSION; write one like kubernetes@1.35", finding.Quote(item))
			}
			if earlier, twice := named[name]; twice && earlier != version {
				return nil, refuse("%s is named twice, with different versions; keep one", finding.Quote(name))
			}
			if named[name] = version; len(named) > maxComponentsNamed {
				return nil, refuse("more than %d components are named; ask for fewer", maxComponentsNamed)
			}
		}
	}
	return named, nil
}

func (a *app) completeComponents(_ *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	catalogue, err := a.localCatalogue()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return catalogue.Names(), cobra.ShellCompDirectiveNoFileComp
}

// policyValue is the value of --policy.
type policyValue struct{ versions.Policy }

func (p *policyValue) String() string { return string(p.Policy) }
func (p *policyValue) Type() string   { return "declared|contract" }

func (p *policyValue) Set(value string) error {
	if p.Policy = versions.Policy(value); p.Policy != versions.PolicyDeclared && p.Policy != versions.PolicyContract {
		return errors.New("use declared or contract")
	}
	return nil
}

func policyFlag(cmd *cobra.Command) *policyValue {
	value := &policyValue{versions.PolicyDeclared}
	cmd.Flags().Var(value, "policy", "keep to what each project declares, or allow all that the contract allows")
	choices := []string{string(versions.PolicyDeclared), string(versions.PolicyContract)}
	_ = cmd.RegisterFlagCompletionFunc("policy", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return value
}

// refuseUnsolved lays out an error of the solver or of the search for a path.
func refuseUnsolved(err error) error {
	const looser = "--policy contract finds an answer, with pairs that nobody declares."
	var lines []string
	list := func(items []string) {
		for _, item := range items {
			lines = append(lines, "  - "+item)
		}
	}
	if clash, ok := errors.AsType[*versions.Clash](err); ok {
		lines = []string{"no versions fit, because these cannot all hold:"}
		list(clash.Rules)
		if len(clash.Nearest) > 0 {
			lines = append(lines, fmt.Sprintf("The nearest request that works: %s", strings.Join(clash.Nearest.Items(), " ")))
		}
		if clash.ContractFits {
			lines = append(lines, looser)
		}
	} else if blocked, ok := errors.AsType[*versions.Blocked](err); ok {
		lines = []string{"there is no path:"}
		list(blocked.Reasons)
		if blocked.ContractFits {
			lines = append(lines, looser)
		}
	} else {
		lines = []string{err.Error()}
	}
	for i, line := range lines {
		lines[i] = finding.Printable(line)
	}
	return refuse("%s", strings.Join(lines, "\n"))
}
