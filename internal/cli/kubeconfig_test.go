package cli_test

import (
	"strings"
	"testing"
)

func TestMistakeInKubeconfigsFlagsIsRefused(t *testing.T) {
	inFolder(t, nil)
	for line, saying := range map[string]string{
		"":                                   "name of one cluster",
		"demo --ttl 9m":                      "from 10m to 30d",
		"demo --ttl 31d":                     "from 10m to 30d",
		"demo --ttl 99999999999999d":         "from 10m to 30d",
		"demo --ttl 5":                       "from 10m to 30d",
		"demo --role viewer":                 "--role is for --manager",
		"demo --name x":                      "--name is for --merge",
		"demo --merge --name a\x1b":          "printable",
		"demo --merge -o json":               "[merge output]",
		"demo --manager --role admin":        "name it with -n",
		"demo --revoke x":                    "no cluster",
		"--revoke=":                          "name of one credential",
		"--list --read-only":                 "[list read-only]",
		"--manager":                          "viewer, editor, admin",
		"--manager --role editr":             `write "editor"`,
		"--manager --role admin --read-only": "[read-only role]",
	} {
		t.Run(line, func(t *testing.T) { run(t, strings.Fields("kubeconfig "+line)...).requireRefused(t, saying) })
	}
}
