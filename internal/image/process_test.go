package image_test

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/image"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/local"
)

const misbehaviour = "SLIPWAY_TEST_IMPORT"

// wayward stands for any code in an import's process that a file sends astray.
type wayward struct{ local.Provider }

func (wayward) OpenImages(ctx context.Context, _ site.Login, _ *v1.SiteSpec) (site.ImageStore, error) {
	switch os.Getenv(misbehaviour) {
	case "panic":
		panic("index out of range")
	case "memory":
		runtime.KeepAlive(make([]byte, 3<<30))
		return nil, site.Problem{What: "there is no limit"}
	}
	_, _ = os.Stdout.WriteString(`{"Progress":"started"}`)
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestMain(m *testing.M) {
	if os.Getenv(misbehaviour) != "" {
		_ = image.Serve(site.Providers{wayward{}}, os.Stdin, os.Stdout)
		return
	}
	m.Run()
}

func TestAnImportsProcessEndsAlone(t *testing.T) {
	cases := map[string]string{"panic": `"panic: index out of range"`, "wait": "context canceled"}
	if runtime.GOOS == "linux" {
		cases["memory"] = "ended early"
	}
	for how, saying := range cases {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := image.Processes{Command: func() *exec.Cmd {
			cmd := exec.CommandContext(t.Context(), os.Args[0])
			cmd.Env = []string{misbehaviour + "=" + how}
			return cmd
		}, WorkDir: t.TempDir()}.Import(ctx, image.Job{Request: image.Request{URL: "http://127.0.0.1:1", SHA256: "0"}, Site: v1.SiteSpec{Local: &v1.LocalSite{}}}, func(string) { cancel() })
		cancel()
		require.ErrorContains(t, err, saying)
	}
}
