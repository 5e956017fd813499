package cli_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const openSite = `{local: {}, allowedPatches: [{kind: KubeadmControlPlane, path: /spec/kubeadmConfigSpec}, {kind: MachineDeployment, path: /spec}]}`

// withField returns the files, with one more field of the cluster at line 15.
func withField(t *testing.T, field string) {
	t.Helper()
	inFolder(t, map[string]string{"site.yaml": edit(siteFile, "{local: {}}", openSite), "cluster.yaml": edit(clusterFile, "  network:", field+"\n  network:")})
}

func TestBadCustomizationIsRefusedWithLineAndCure(t *testing.T) {
	const patch = "  patches: [{kind: KubeadmControlPlane, path: /spec/kubeadmConfigSpec"
	for field, m := range map[string]mistake{
		"      role: master":                                                        {problem: "pass workers off", cure: "another role"},
		"      labels: {node-role.kubernetes.io/x: ''}":                             {problem: "sets this label", cure: "the group's role"},
		"      labels: {team: a b}":                                                 {problem: "not a legal label value", cure: "at most 63"},
		"      taints: [{key: a, effect: NoSchedul}]":                               {problem: "not supported", cure: `write "NoSchedule"`},
		"      taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]": {problem: "sets and removes", cure: "another prefix"},
		"      version: 1.3":                                                        {problem: "27 minors behind", cure: "give the group 1.2"},
		"      image: thirtie":                                                      {problem: "no NodeImage", cure: `write "thirty"`},
		"  approval: manual":                                                        {problem: "not supported", cure: `write "Manual"`},
		"  clusterTemplate: absent":                                                 {problem: "no ClusterTemplate", cure: "add its document"},
		"  healing: {unhealthyAfter: 300}":                                          {problem: "not a time with a unit", cure: "such as 90s"},
		"  healing: {drainTimeout: 0s}":                                             {problem: "out of range", cure: "leave it out"},
		"  kubelet: {extraArgs: {--v: 2}}":                                          {problem: "without its dashes", cure: `write "v"`},
		"  kubelet: {extraArgs: {provider-id: x}}":                                  {problem: "Slipway sets this flag", cure: "the site sets it"},
		"  kubelet: {extraArgs: {v: 2 --other}}":                                    {problem: "cannot hold a space", cure: "leave them out"},
		"  apiServer: {extraArgs: {a: '{{ x }}'}}":                                  {problem: "as it is written", cure: "without {{"},
		`  apiServer: {extraArgs: {a: "x\ny"}}`:                                     {problem: "as it is written", cure: "one line"},
		"  files: [{path: etc/motd}]":                                               {problem: "not a path", cure: "absolute"},
		"  files: [{path: '/a: b'}]":                                                {problem: "not a path", cure: "absolute"},
		"  files: [{path: /a, permissions: rw}]":                                    {problem: "not a file mode", cure: "octal"},
		"  files: [{path: /a, groups: [wbe]}]":                                      {problem: "no group", cure: `write "web"`},
		"  files: [{path: /a}, {path: /a, groups: [web]}]":                          {problem: "has this path", cure: "remove one"},

		patch + "/ntp, value: " + strings.Repeat("x", 33<<10) + "}]": {problem: "larger than 32 KiB", cure: "shorten"},
		patch + "/ntp}]":                                                                     {problem: "a value is required", cure: "op: remove"},
		patch + "/ntp, op: remove}]":                                                         {problem: "has nothing at", cure: "slipway render"},
		patch + "/ntp/enabled, value: yes}]":                                                 {problem: "must be of type boolean", cure: "correct"},
		patch + "/mounts/999999999/0, value: x}]":                                            {problem: "too large", cure: "to append"},
		patch + "/ntp, group: web, value: {}}]":                                              {problem: "matches no rendered object", cure: "MachineDeployment"},
		"  patches: [{kind: MachineDeployment, path: /spec/template, op: remove}]":           {problem: "Slipway's to set", cure: "own field"},
		"  patches: [{kind: LocalMachineTemplate, path: /spec/template/spec/cpu, value: 1}]": {problem: "does not allow", cure: "allowedPatches"},
	} {
		t.Run(field[:min(len(field), 100)], func(t *testing.T) {
			withField(t, field)
			m.line = 15
			m.requireOnly(t, "cluster.yaml", "validate", "render")
		})
	}
}

func TestCustomizationReachesTheObjectsAsTyped(t *testing.T) {
	const content = "{{ x }}\n\t- \"a\": é\n"
	withField(t, `  files: [{path: /etc/motd, permissions: 0600, content: "{{ x }}\n\t- \"a\": é\n"}]
  apiServer: {extraArgs: {event-ttl: 1.30, a: no}}
  patches: [{kind: KubeadmControlPlane, path: /spec/kubeadmConfigSpec/preKubeadmCommands/-, value: 1.30}]`)
	rendering := run(t, "render", "-f", ".").requireDone(t)
	for _, want := range []string{base64.StdEncoding.EncodeToString([]byte(content)), `permissions: "0600"`, `value: "1.30"`, `value: "no"`, `- "1.30"`} {
		require.Contains(t, rendering, want)
	}
}
