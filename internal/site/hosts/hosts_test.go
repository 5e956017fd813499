package hosts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/hosts"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// count has a control plane c of one machine and groups a and b. Each host is the letters
// of the groups that may take it, and after a colon that of the one that has it.
func count(a, b int32, all string, rolled ...string) (finding.List, []string) {
	groups := map[rune]string{'c': names.ControlPlane, 'a': "a", 'b': "b"}
	cluster := site.Cluster{Rolled: rolled, Revision: &v1.ClusterRevisionSpec{Cluster: spec.DefaultCluster(&v1.ManagedClusterSpec{
		NodeGroups: []v1.NodeGroup{{Name: "a", Replicas: &a}, {Name: "b", Replicas: &b}},
	})}}
	stock := hosts.Stock{Describe: func(string) string { return "here" }}
	for i, text := range strings.Fields(all) {
		host := hosts.Host{Name: fmt.Sprint(i)}
		takers, holder, isHeld := strings.Cut(text, ":")
		for _, letter := range takers {
			host.Groups = append(host.Groups, groups[letter])
		}
		if isHeld {
			host.Machine, host.Busy = "on-"+host.Name, "in use"
			cluster.Machines = append(cluster.Machines, explain.Machine{Name: host.Machine, Group: groups[rune(holder[0])]})
		}
		stock.Hosts = append(stock.Hosts, host)
	}
	var findings finding.List
	withoutSurge := new(hosts.Counter).Count(findings.About(v1.ObjectRef{}), cluster, stock)
	return findings, withoutSurge
}

func TestHostsAreCountedForWhicheverTheProviderTakes(t *testing.T) {
	for name, c := range map[string]struct {
		a, b                int32
		hosts, withoutSurge string
		want                []string
	}{
		"one spare serves all groups":          {a: 2, b: 1, hosts: "cab cab cab cab cab"},
		"a spare of one group serves no other": {a: 1, b: 1, hosts: "c c a a b", withoutSurge: "b"},
		"a wide group may take a narrow one's": {a: 1, b: 1, hosts: "c c ab a", withoutSurge: "a b", want: []string{"warning spec.nodeGroups[1]: there are just enough hosts"}},
		"no choice gives both enough":          {a: 2, b: 2, hosts: "c c ab ab a", withoutSurge: "a b", want: []string{"spec.nodeGroups[0]: there are just", "error spec.nodeGroups[1]: it needs 2 free hosts here, and can have 1"}},
		"held hosts need no free ones":         {a: 2, hosts: "c:c a:a a:a", withoutSurge: "control-plane a"},
		"a group that shrinks has a spare":     {a: 1, hosts: "c:c c a:a a:a"},
		"a new selector needs new hosts":       {a: 2, hosts: "c:c c :a :a a", withoutSurge: "a", want: []string{"it needs 2 free hosts here, and can have 1"}},
		"a roll may keep another's spare":      {a: 1, b: 1, hosts: "c:c c a:a ab:b ab", withoutSurge: "b"},
		"a group that goes frees hosts last":   {a: 1, hosts: "c:c c ab:b", withoutSurge: "a", want: []string{"and can have 0 (1 in use)"}},
	} {
		t.Run(name, func(t *testing.T) {
			findings, withoutSurge := count(c.a, c.b, c.hosts)
			sitetest.RequireFindings(t, findings, c.want...)
			require.Equal(t, c.withoutSurge, strings.Join(withoutSurge, " "))
		})
	}
}

func TestALoneControlPlaneMachineIsNotReplacedWithoutASpare(t *testing.T) {
	const lone = " spec.controlPlane: no host here is spare, and a control plane of one machine"
	findings, _ := count(0, 0, "c")
	sitetest.RequireFindings(t, findings, "warning"+lone)
	findings, _ = count(0, 0, "c:c", names.ControlPlane)
	sitetest.RequireFindings(t, findings, "error"+lone)
	findings, _ = count(0, 0, "c:c c", names.ControlPlane)
	require.Empty(t, findings)
}
