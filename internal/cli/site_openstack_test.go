package cli_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/site/openstack/openstacktest"
)

func TestLoginBeforeASiteExistsTakesItsKind(t *testing.T) {
	keystone := openstacktest.NewKeystone(t)
	inFolder(t, map[string]string{"ca.pem": string(keystone.Authority), "clouds.yaml": fmt.Sprintf(
		"clouds: {a: {region_name: one, cacert: ca.pem, auth: {auth_url: %q, application_credential_id: c1, application_credential_secret: %q}}}", keystone.URL, openstacktest.Secret)})
	login := func(more ...string) outcome {
		return run(t, append([]string{"site", "login", "cloud", "--kind", "openstack", "--from", "clouds.yaml", "-o", "yaml"}, more...)...)
	}
	login("--kind", "openstak").requireRefused(t, `write "openstack"`)
	login("--kind", "local").requireRefused(t, "no kind of cloud")
	login("--secret-name", "Team").requireRefused(t, "--secret-name")
	login("--secret-name", "site-credentials-1").requireRefused(t, "clusters' copies")
	login("--secret-name", "team", "-n", "slipway-system").requireRefused(t, "cannot be in namespace")
	require.Empty(t, keystone.Requests())

	for want, flags := range map[string][]string{"slipway-system/cloud": {"-n", "team"}, "default/own": {"--secret-name", "own"}, "team/own": {"--secret-name", "own", "-n", "team"}} {
		var secret corev1.Secret
		require.NoError(t, yaml.UnmarshalStrict([]byte(login(flags...).requireDone(t)), &secret))
		require.Equal(t, want, secret.Namespace+"/"+secret.Name)
		require.Equal(t, "p1", string(secret.Data["project"]))
	}
	run(t, "init", "openstack", "--from", "clouds.yaml", "--addresses", "192.0.2.10-192.0.2.99").requireRefused(t, "leave --addresses out")
}
