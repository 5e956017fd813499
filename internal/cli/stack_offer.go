package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// offerName is the value of --providers.
type offerName string

const noOffer = "none"

var offerNames = []string{stack.Keep, stack.Declared, noOffer}

func (n *offerName) String() string { return string(*n) }
func (n *offerName) Type() string   { return strings.Join(offerNames, "|") }

func (n *offerName) Set(value string) error {
	if *n = offerName(value); !slices.Contains(offerNames, value) {
		return errors.New("use one of: " + finding.Choices(offerNames))
	}
	return nil
}

func offerFlag(cmd *cobra.Command) *offerName {
	name := new(offerName)
	cmd.Flags().Var(name, "providers", "which offer of missing providers to take: keep leaves Cluster API as it is, and declared takes one that they declare")
	_ = cmd.RegisterFlagCompletionFunc("providers", cobra.FixedCompletions(offerNames, cobra.ShellCompDirectiveNoFileComp))
	return name
}

var errDeclined = errors.New("the offers were declined")

// chooser returns the offer to take, or errDeclined, or neither to leave the choice open.
type chooser func([]v1.StackOffer) (*v1.StackOffer, error)

// takeNamed takes an offer only if it is named.
func (a *app) takeNamed(name offerName) chooser {
	return func(offers []v1.StackOffer) (*v1.StackOffer, error) {
		switch name {
		case noOffer:
			return nil, errDeclined
		case "":
			return nil, nil
		}
		// Where what runs is declared already, one offer is both.
		i := slices.IndexFunc(offers, func(o v1.StackOffer) bool {
			return o.Name == string(name) || name == stack.Declared && len(o.Undeclared) == 0
		})
		if i < 0 {
			showOffers(a.sayf, offers)
			return nil, refuse("there is no offer %q, and nothing was changed; \"slipway versions solve\" shows what stands in its way", name)
		}
		return &offers[i], nil
	}
}

// takeOrAsk leaves no offer unanswered. A plain yes takes the first.
func (a *app) takeOrAsk(name offerName, yes bool) chooser {
	return func(offers []v1.StackOffer) (*v1.StackOffer, error) {
		if name != "" {
			return a.takeNamed(name)(offers)
		} else if yes {
			return &offers[0], nil
		}
		showOffers(a.sayf, offers)
		var names []string
		for _, offer := range offers {
			names = append(names, offer.Name)
		}
		choices := strings.Join(append(names, noOffer), "|")
		if _, ok := terminal(a.Stdin); !ok {
			return nil, refuse("nothing was changed; choose with --providers %s", choices)
		}
		_, _ = fmt.Fprintf(a.Stderr, "Which shall be installed? [%s] ", choices)
		line, _ := bufio.NewReader(a.Stdin).ReadString('\n')
		if name.Set(strings.ToLower(strings.TrimSpace(line))) != nil {
			return nil, refuse("not chosen; nothing was changed")
		}
		return a.takeNamed(name)(offers)
	}
}

// takeOffer puts the offer that is chosen into the documents' Stack, and asks again.
func (m *manager) takeOffer(ctx context.Context, set *spec.Set, first operate.Answer, choose chooser) (operate.Answer, error) {
	// An offer may well cure what is wrong with the Stack itself.
	if first.Stack == nil || len(first.Stack.Offers) == 0 || first.Findings.Refused() && len(set.Objects()) > len(set.Stacks) {
		return first, nil
	}
	offer, err := choose(first.Stack.Offers)
	if errors.Is(err, errDeclined) {
		first.Stack.Offers = nil
		for i, f := range first.Findings {
			if strings.HasPrefix(f.Cure, stack.InstallCure) {
				first.Findings[i].Severity = v1.SeverityError
			}
		}
		return first, nil
	} else if offer == nil {
		return first, err
	}
	if len(set.Stacks) == 0 {
		stored, err := m.stackDocument(ctx)
		if err != nil {
			return first, err
		}
		set.Add(stored)
	}
	set.Stacks[0].Spec = stack.With(set.Stacks[0].Spec, *offer)
	return m.ask(ctx, set)
}

// stackDocument returns the stored Stack as a user would write it, or an empty one.
func (m *manager) stackDocument(ctx context.Context) (*v1.Stack, error) {
	var stored v1.Stack
	err := m.Get(ctx, stackKey, &stored)
	return &v1.Stack{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.KindStack},
		ObjectMeta: metav1.ObjectMeta{Name: v1.StackName, Labels: stored.Labels, Annotations: stored.Annotations}, Spec: stored.Spec,
	}, client.IgnoreNotFound(err)
}

func showOffers(line printer, offers []v1.StackOffer) {
	if len(offers) > 0 {
		line("The Stack lacks something that this needs. On offer:")
	}
	for _, offer := range offers {
		var pins []string
		for _, pin := range offer.Pins {
			pins = append(pins, pin.Name+" "+pin.Version)
		}
		line("  --providers %s: %s", offer.Name, finding.Printable(strings.Join(pins, ", ")))
		if offer.Name == stack.Keep && !slices.ContainsFunc(offer.Pins, func(pin v1.Pin) bool { return pin.Name == stack.Core }) {
			line("      Cluster API stays as it is")
		}
		for _, pair := range offer.Undeclared {
			line("      the contract fits, but %s", finding.Printable(pair))
		}
		if len(offer.Undeclared) == 0 {
			line("      nothing in it goes against what its projects declare")
		}
	}
}

func showStackChanges(line printer, plan *v1.StackPlan) {
	for _, change := range plan.Changes {
		switch to := change.To + stack.Remark(change.Mode); {
		case change.From == "":
			line("install %s %s", change.Name, to)
		case change.To == "":
			line("remove  %s %s", change.Name, change.From)
		case change.From == change.To && change.FromMode == change.Mode:
			line("restart %s %s, with another image, manifest or variables", change.Name, to)
		case change.FromMode == v1.RunBuiltIn:
			line("replace %s %s (built in) with upstream's own managers of %s", change.Name, change.From, to)
		default:
			line("replace %s %s with %s", change.Name, change.From, to)
		}
	}
	if plan.Pauses > 0 {
		line("  up to %s paused meanwhile; one at rest is resumed first, and the change stops if a machine appears", finding.Count(plan.Pauses, "cluster"))
	}
}
