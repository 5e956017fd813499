package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/site"
)

// maxLoginFile leaves room in a Secret, which holds 1 MiB.
const maxLoginFile = 512 << 10

// loginOptions are the flags of the commands that log in to a cloud. None takes a secret.
type loginOptions struct{ url, from, caFile, thumbprint string }

func (o *loginOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.url, "url", "", "`URL` of the cloud's API")
	cmd.Flags().StringVar(&o.from, "from", "", "`file` with the credentials as the cloud handed them out, or - for standard input")
	cmd.Flags().StringVar(&o.caFile, "ca-file", "", "`file` with the authority that signed the cloud's certificate (default: the system's, and one that is stored)")
	cmd.Flags().StringVar(&o.thumbprint, "thumbprint", "", "SHA-256 or SHA-1 `fingerprint` of a vCenter's certificate, to trust in place of an authority")
}

// logIn returns credentials that have passed every stage.
func (a *app) logIn(ctx context.Context, cloud site.Authenticator, o loginOptions, request site.LoginRequest) (site.Credentials, error) {
	request.URL, request.Thumbprint, request.Getenv = o.url, o.thumbprint, a.Getenv
	var err error
	if request.Given, err = a.readLoginFile("--from", o.from); err != nil {
		return nil, err
	}
	if request.Authority, err = a.readLoginFile("--ca-file", o.caFile); err != nil {
		return nil, err
	}
	if fd, ok := terminal(a.Stdin); ok {
		request.Confirm = a.confirm
		request.Ask = func(question string) (string, error) {
			_, _ = fmt.Fprintf(a.Stderr, "%s, not shown: ", question)
			answer, err := term.ReadPassword(fd)
			a.sayf("")
			return string(answer), err
		}
	}
	var findings finding.List
	credentials, err := cloud.LogIn(ctx, findings.About(v1.ObjectRef{}), request)
	if err != nil {
		return nil, refuseProblem(err)
	}
	a.sayf("Reached the cloud and logged in.")
	return credentials, a.showFindings(findings)
}

// readLoginFile does not repeat the path, which may be a secret that was put there by mistake.
func (a *app) readLoginFile(flag, path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	data, err := a.readLimited(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, refuse("cannot read the file of %s: %v", flag, err)
	}
	if len(data) > maxLoginFile {
		return nil, refuse("the file of %s is over %d KiB; check that it is the one you meant", flag, maxLoginFile>>10)
	}
	return data, nil
}

func credentialsSecret(key client.ObjectKey, credentials site.Credentials) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Data:       credentials,
	}
}

func siteSecret(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: v1.CredentialsNamespace, Name: name}
}

// readSecret implements site.SecretReader.
func (m *manager) readSecret(ctx context.Context, name string) (site.Credentials, error) {
	return m.readSecretAt(ctx, siteSecret(name))
}

func (m *manager) readSecretAt(ctx context.Context, key client.ObjectKey) (site.Credentials, error) {
	var secret corev1.Secret
	err := m.Get(ctx, key, &secret)
	if apierrors.IsNotFound(err) {
		return nil, site.ErrNoSecret
	}
	// It may be a cluster's CA, which a login must not overwrite.
	if metav1.HasLabel(secret.ObjectMeta, clusterv1.ClusterNameLabel) {
		return nil, refuse("Secret %s was made for a cluster; choose another name", key)
	}
	return secret.Data, err
}

// storeSecret replaces the data whole, so that nothing of an earlier login stays.
func (m *manager) storeSecret(ctx context.Context, secret *corev1.Secret) (operate.Outcome, error) {
	stored := &corev1.Secret{}
	switch err := m.Get(ctx, client.ObjectKeyFromObject(secret), stored); {
	case apierrors.IsNotFound(err):
	case err != nil:
		return "", err
	case equality.Semantic.DeepEqual(stored.Data, secret.Data) && equality.Semantic.DeepDerivative(secret.Labels, stored.Labels):
		return operate.Unchanged, nil
	default:
		stored.Data, stored.Labels = secret.Data, labels.Merge(stored.Labels, secret.Labels)
		return operate.Configured, m.Update(ctx, stored, operate.FieldOwner)
	}
	err := m.Create(ctx, secret.DeepCopy(), operate.FieldOwner)
	if operate.IsMissingNamespace(err) {
		if err = client.IgnoreAlreadyExists(m.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: secret.Namespace}})); err == nil {
			err = m.Create(ctx, secret, operate.FieldOwner)
		}
	}
	return operate.Created, err
}
