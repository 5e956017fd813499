package plane

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	webhookadmissionv1 "k8s.io/apiserver/pkg/admission/plugin/webhook/config/apis/webhookadmission/v1"
	apiserverv1 "k8s.io/apiserver/pkg/apis/apiserver/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/yaml"
)

// The API server's keys and settings, under Home.PKI.
const (
	EncryptionConfig  = "encryption.yaml"
	ServiceAccountKey = "service-account.key"
	AdmissionConfig   = "admission.yaml"

	webhookKubeconfig = "webhook.kubeconfig"
)

// ensureKeys makes the keys that are never renewed.
func (h Home) ensureKeys() error {
	for name, generate := range map[string]func() ([]byte, error){
		EncryptionConfig:  newEncryptionConfig,
		ServiceAccountKey: keyutil.MakeEllipticPrivateKeyPEM,
	} {
		if exists(h.PKI(name)) {
			continue
		}
		content, err := generate()
		if err != nil {
			return err
		}
		if err := writeFile(h.PKI(name), content); err != nil {
			return err
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func newEncryptionConfig() ([]byte, error) {
	key := make([]byte, 32)
	if _, err := rand.Read(key); err != nil {
		return nil, err
	}
	return yaml.Marshal(apiserverv1.EncryptionConfiguration{
		TypeMeta: metav1.TypeMeta{APIVersion: apiserverv1.SchemeGroupVersion.String(), Kind: "EncryptionConfiguration"},
		Resources: []apiserverv1.ResourceConfiguration{{
			// A KubeadmConfig holds a join token, and a TalosConfig an administrator's key.
			Resources: []string{"secrets", "kubeadmconfigs.bootstrap.cluster.x-k8s.io", "talosconfigs.bootstrap.cluster.x-k8s.io"},
			Providers: []apiserverv1.ProviderConfiguration{{Secretbox: &apiserverv1.SecretboxConfiguration{
				Keys: []apiserverv1.Key{{Name: "1", Secret: base64.StdEncoding.EncodeToString(key)}},
			}}},
		}},
	})
}

// writeAdmissionConfig makes the API server show its certificate to the webhook
// server, which answers no one else.
func (h Home) writeAdmissionConfig(config Config) error {
	certificate := h.PKI(InternalClientCertificate)
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{AuthInfos: map[string]*clientcmdapi.AuthInfo{
		config.Webhook().String(): {ClientCertificate: certificate, ClientKey: certificate},
	}})
	if err != nil {
		return err
	}
	if err := writeFile(h.PKI(webhookKubeconfig), kubeconfig); err != nil {
		return err
	}

	settings, err := json.Marshal(webhookadmissionv1.WebhookAdmission{
		TypeMeta:       metav1.TypeMeta{APIVersion: webhookadmissionv1.SchemeGroupVersion.String(), Kind: "WebhookAdmissionConfiguration"},
		KubeConfigFile: h.PKI(webhookKubeconfig),
	})
	if err != nil {
		return err
	}
	admission, err := yaml.Marshal(apiserverv1.AdmissionConfiguration{
		TypeMeta: metav1.TypeMeta{APIVersion: apiserverv1.SchemeGroupVersion.String(), Kind: "AdmissionConfiguration"},
		Plugins: []apiserverv1.AdmissionPluginConfiguration{
			{Name: "MutatingAdmissionWebhook", Configuration: &runtime.Unknown{Raw: settings}},
			{Name: "ValidatingAdmissionWebhook", Configuration: &runtime.Unknown{Raw: settings}},
		},
	})
	if err != nil {
		return err
	}
	return writeFile(h.PKI(AdmissionConfig), admission)
}
