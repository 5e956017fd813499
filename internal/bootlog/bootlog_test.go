package bootlog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFailure(t *testing.T) {
	const epilogue = `
To see the stack trace of this error execute with --v=5 or higher
2026-01-02 03:04:05,678 - cc_scripts_user.py[WARNING]: Failed to run module scripts_user (scripts in /var/lib/cloud/instance/scripts)
Cloud-init v. 25.1.4 finished
`
	for name, test := range map[string]struct{ log, want string }{
		"a preflight check beats the verdict": {
			"error execution phase preflight: [preflight] Some fatal errors occurred:\n\t[ERROR Mem]: the system RAM (900 MB) is less than the minimum" + epilogue,
			"[ERROR Mem]: the system RAM (900 MB) is less than the minimum",
		},
		"kubeadm's verdict beats cloud-init's": {
			"[preflight] Running pre-flight checks\nerror: error execution phase wait-control-plane: timed out" + epilogue,
			"error: error execution phase wait-control-plane: timed out",
		},
		"a failed command": {
			"/var/lib/cloud/instance/scripts/runcmd: 2: kubeadn: not found" + epilogue,
			"/var/lib/cloud/instance/scripts/runcmd: 2: kubeadn: not found",
		},
		"user-data is not quoted": {
			"x.py[WARNING]: Unhandled non-multipart (text/x-not-multipart) userdata: 'b'hunter2'...'",
			"x.py[WARNING]: Unhandled non-multipart (text/x-not-multipart)",
		},
		"no clue": {
			"password: hunter2\n",
			"cloud-init finished without running kubeadm to success",
		},
		"a long line": {
			"error: " + strings.Repeat("é ", 400),
			"error: " + strings.Repeat("é ", 146) + "é...",
		},
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, test.want, Failure(test.log)) })
	}
}

func TestRedact(t *testing.T) {
	for line, want := range map[string]string{
		`token "abcdef.0123456789abcdef" is invalid`:      `token "[redacted]" is invalid`,
		"bad key " + strings.Repeat("0f", 32):             "bad key [redacted]",
		"data " + strings.Repeat("LS0t", 9) + "/x== here": "data [redacted] here",
		"got -----BEGIN RSA PRIVATE KEY----- MIIE":        "got [redacted]",
		"via http://me:hunter2@proxy.test:3128":           "via http://[redacted]@proxy.test:3128",
		"ran with --token=odd and failed":                 "ran with --[redacted] and failed",
	} {
		require.Equal(t, want, redact(line))
	}
	const harmless = `Get "https://10.213.0.1:6443/api/v1/namespaces/kube-public/configmaps/cluster-info?timeout=10s": EOF`
	require.Equal(t, harmless, redact(harmless))
}

func TestExcerptQuotesOnlyKubeadmAndWithoutSecrets(t *testing.T) {
	log := "write_files: the user-data\n[preflight] Running pre-flight checks\n[bootstrap-token] Using token: abcdef.0123456789abcdef\nerror: no route\n"
	require.Equal(t, []string{"[preflight] Running pre-flight checks", "[bootstrap-token] Using token: [redacted]", "error: no route"}, Excerpt(log))
	require.Len(t, Excerpt(strings.Repeat(log, 9)), maxExcerptLines)
}
