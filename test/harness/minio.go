package harness

import (
	"context"
	"net"
	"os"
	"os/exec"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The login of StartMinIO's server.
const (
	S3AccessKey = "slipway"
	S3SecretKey = "a secret of the test"
)

// StartMinIO runs the real server at one of this host's addresses, with the bucket "backups". It returns that address with its port.
func StartMinIO(t testing.TB, host string) string {
	t.Helper()
	program, err := exec.LookPath("minio")
	Need(t, err == nil, "this test needs minio on PATH; conda-forge has it as minio-server")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", host+":0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())

	server := exec.CommandContext(context.Background(), program, "server", "--quiet", "--address", address, t.TempDir())
	server.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "MINIO_ROOT_USER=" + S3AccessKey, "MINIO_ROOT_PASSWORD=" + S3SecretKey, "MINIO_UPDATE=off", "MINIO_BROWSER=off"}
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	admin, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(S3AccessKey, S3SecretKey, ""), MaxRetries: 1})
	require.NoError(t, err)
	Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, admin.MakeBucket(t.Context(), "backups", minio.MakeBucketOptions{}))
	})
	return address
}
