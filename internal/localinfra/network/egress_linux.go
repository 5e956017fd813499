package network

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/go-logr/logr"
)

// hostTable lets the cluster open connections through the host, except into
// other clusters, and lets nothing but the answers back in. Machines have
// already translated their pods' addresses, which clusters may have in common.
const hostTable = `
	chain forward {
		type filter hook forward priority filter; policy accept;
		iifname %[1]q oifname "` + hostLinkPrefix + `*" drop
		iifname %[1]q ip saddr != %[2]s drop
		iifname %[1]q tcp flags syn tcp option maxseg size set rt mtu
		oifname %[1]q ct state != { established, related } drop
	}
	chain postrouting {
		type nat hook postrouting priority srcnat; policy accept;
		iifname %[1]q masquerade comment %[3]q
	}
`

// hubTable passes DNS queries on to the host's name server. Machines always
// ask the hub, so they need no change when that server does.
const hubTable = `
	chain prerouting {
		type nat hook prerouting priority dstnat; policy accept;
		ip daddr %s meta l4proto { tcp, udp } th dport 53 dnat to %s comment %q
	}
`

// tableName also is the comment on our rules in other people's chains.
func (h Hub) tableName() string { return "slipway-" + h.ID }

// OpenEgress lets machines and pods reach what the host reaches. It changes
// only what is missing, so calling it again repairs a firewall's reload.
func (h Hub) OpenEgress(ctx context.Context) error {
	if !Forwards(os.DirFS("/")) {
		return errors.New("the host does not forward IPv4")
	}
	ruleset, err := nftList(ctx)
	if err != nil {
		return err
	}
	if mark := "from " + h.ID; !ruleset.hasComment(mark) {
		logr.FromContextOrDiscard(ctx).V(1).Info("Opening egress")
		if err := nftReplaceTable(ctx, h.tableName(), fmt.Sprintf(hostTable, h.HostLink(), h.Subnet, mark)); err != nil {
			return err
		}
	}
	if err := nftChange(ctx, h.missingExceptions(ruleset)); err != nil {
		return err
	}
	return Within(h.Namespace(), func() error {
		if err := configure(uplinkName, single(h.Subnet.Hub()), route{everywhere, h.Subnet.Host()}); err != nil {
			return err
		}
		return h.forwardDNS(ctx)
	})
}

func (h Hub) forwardDNS(ctx context.Context) error {
	resolver, err := Resolver(os.DirFS("/"))
	if err != nil {
		return err
	}
	ruleset, err := nftList(ctx)
	mark := "to " + resolver.String()
	if err != nil || ruleset.hasComment(mark) {
		return err
	}
	return nftReplaceTable(ctx, h.tableName(), fmt.Sprintf(hubTable, h.Subnet.Hub(), resolver, mark))
}

// missingExceptions lets the cluster through each chain that drops forwarded
// packets by default, as Docker's and ufw's do: an accept in our own table
// cannot overrule those. The rules are plain enough for iptables to read.
func (h Hub) missingExceptions(ruleset nftDocument) []nftItem {
	const accept = `[{"match": {"op": "==", "left": {"meta": {"key": %q}}, "right": %q}}, {"accept": null}]`
	present := ruleset.rulesAccepting(h.HostLink())
	var commands []nftItem
	for _, item := range ruleset.Items {
		chain := item.Chain
		if chain == nil || chain.Hook != "forward" || chain.Policy != "drop" || (chain.Family != "ip" && chain.Family != "inet") {
			continue
		}
		if slices.ContainsFunc(present, func(r nftRule) bool {
			return r.Family == chain.Family && r.Table == chain.Table && r.Chain == chain.Name
		}) {
			continue
		}
		for _, direction := range []string{"iifname", "oifname"} {
			commands = append(commands, nftItem{Insert: &nftItem{Rule: &nftRule{
				Family: chain.Family, Table: chain.Table, Chain: chain.Name,
				Comment: h.tableName(),
				Expr:    fmt.Appendf(nil, accept, direction, h.HostLink()),
			}}})
		}
	}
	return commands
}

// CloseEgress undoes as much as OpenEgress did. It needs only the ID.
func (h Hub) CloseEgress(ctx context.Context) error {
	logr.FromContextOrDiscard(ctx).V(1).Info("Closing egress")
	if isNamespace(h.Namespace()) {
		err := Within(h.Namespace(), func() error {
			return errors.Join(removeRoute(everywhere), nftReplaceTable(ctx, h.tableName(), ""))
		})
		if err != nil {
			return err
		}
	}
	ruleset, err := nftList(ctx)
	if err != nil {
		return err
	}
	var commands []nftItem
	for _, rule := range ruleset.rulesAccepting(h.HostLink()) {
		rule.Expr, rule.Comment = nil, ""
		commands = append(commands, nftItem{Delete: &nftItem{Rule: &rule}})
	}
	if err := nftChange(ctx, commands); err != nil {
		return err
	}
	return nftReplaceTable(ctx, h.tableName(), "")
}
