package proxmox_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
)

func TestATokenIsTakenInEveryFormThatItComesIn(t *testing.T) {
	server := proxmoxtest.New(t)
	fill := strings.NewReplacer("<id>", proxmoxtest.TokenID, "<secret>", proxmoxtest.Secret).Replace
	for name, form := range map[string]struct {
		file, token, secret string
		answers             []string
	}{
		"joined":        {file: "<id>=<secret>\n"},
		"header":        {file: "Authorization: PVEAPIToken=<id>=<secret>"},
		"two lines":     {file: "<id>\r\n<secret>\r\n"},
		"pveum's table": {file: "│ full-tokenid │ <id> │\n│ info │ {\"privsep\":1} │\n│ value │ <secret> │\n"},
		"pveum's JSON":  {file: `{"full-tokenid":"<id>","info":{"privsep":1},"value":"<secret>"}`},
		"shell file":    {file: "export PROXMOX_TOKEN='<id>'\nexport PROXMOX_SECRET=\"<secret>\"\n"},

		"variables":               {token: "<id>", secret: "<secret>"},
		"one variable":            {token: "<id>=<secret>"},
		"a file beats a variable": {file: "<id>=<secret>", token: "other@pam!x", secret: "other"},
		"prompts":                 {answers: []string{"<id>", " <secret> "}},
		"one prompt":              {answers: []string{"<id>=<secret>"}},
	} {
		env := map[string]string{"PROXMOX_URL": server.URL + "/api2/json", "PROXMOX_TOKEN": fill(form.token), "PROXMOX_SECRET": fill(form.secret)}
		request := site.LoginRequest{
			Getenv: func(key string) string { return env[key] },
			// A server's file may hold its key too.
			Authority: slices.Concat([]byte("-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"), server.Authority),
			Ask: func(string) (answer string, _ error) {
				answer, form.answers = fill(form.answers[0]), form.answers[1:]
				return answer, nil
			},
		}
		if form.file != "" {
			request.Given = []byte(fill(form.file))
		}
		got, err := provider.LogIn(t.Context(), new(finding.List).About(v1.ObjectRef{}), request)
		require.NoError(t, err, name)
		want := server.Credentials()
		want["insecure"] = []byte("false")
		require.EqualValues(t, want, got, name)
	}
}
