package network

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExceptionsGoOnceIntoEachChainThatDrops(t *testing.T) {
	const link = `{"match": {"op": "==", "left": {"meta": {"key": "iifname"}}, "right": "slip-a"}}`
	var ruleset nftDocument
	require.NoError(t, json.Unmarshal([]byte(`{"nftables": [
		{"chain": {"family": "ip", "table": "restored", "name": "FORWARD", "hook": "forward", "policy": "drop"}},
		{"rule": {"family": "ip", "table": "restored", "chain": "FORWARD", "expr": [`+link+`, {"xt": null}, {"counter": {}}, {"accept": null}]}},

		{"chain": {"family": "inet", "table": "strict", "name": "forward", "hook": "forward", "policy": "drop"}},
		{"rule": {"family": "inet", "table": "strict", "chain": "forward", "expr": [`+link+`, {"drop": null}]}},
		{"rule": {"family": "inet", "table": "strict", "chain": "forward", "expr": [`+link+`, {"match": {"right": {"set": [80]}}}, {"accept": null}]}},

		{"chain": {"family": "ip", "table": "open", "name": "forward", "hook": "forward", "policy": "accept"}},
		{"chain": {"family": "ip", "table": "open", "name": "input", "hook": "input", "policy": "drop"}},
		{"chain": {"family": "ip6", "table": "filter", "name": "FORWARD", "hook": "forward", "policy": "drop"}}
	]}`), &ruleset))

	require.Len(t, ruleset.rulesAccepting("slip-a"), 1, "the owner's own rules are not ours to remove")
	commands := Hub{ID: "a"}.missingExceptions(ruleset)
	require.Len(t, commands, 2)
	for _, command := range commands {
		require.Equal(t, "strict", command.Insert.Rule.Table)
		require.True(t, command.Insert.Rule.accepts("slip-a"))
	}
}
