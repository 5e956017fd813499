//go:build linux

package plane

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/test/harness"
)

// buildsAtProxmox has a script for podman, and makes the template itself while that runs.
func buildsAtProxmox(t *testing.T, p *harness.Plane, server *proxmoxtest.Server) {
	if runtime.GOARCH != "amd64" {
		t.Skip("image-builder runs only on amd64")
	}
	build := func(flags ...string) *exec.Cmd {
		cmd := p.Command(append([]string{"image", "build", "--version", "1.33.4", "--os", "rocky"}, flags...)...)
		cmd.Env = append(cmd.Env, "PATH="+p.Dir)
		return cmd
	}
	engine := func(script string) {
		require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "podman"), []byte("#!/bin/sh\n"+script), 0o755))
	}
	missing := harness.Exec(t, build())
	assert.Equal(t, 2, missing.Code)
	assert.Contains(t, missing.Stderr, "neither docker nor podman")
	assert.Regexp(t, `(?s)"kubernetes_semver": "v1\.35\.\d+".*cluster-node-image-builder-amd64:v0\.1\.55.*make build-proxmox-rockylinux-9`,
		harness.MustExec(t, build("--dry-run", "--version", "1.35")).Stdout)

	engine("echo no space; exit 2")
	assert.Contains(t, harness.Exec(t, build()).Stderr, "no space\nslipway: image-builder failed")
	engine("true")
	assert.Contains(t, harness.Exec(t, build()).Stderr, "the site lists no rockylinux-9-kube-v1.33.4")

	engine("echo working; until [ -e made ]; do /bin/sleep 0.05; done")
	running := build()
	progress, err := running.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, running.Start())
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if lines.Text() == "working" {
			made := proxmoxtest.Template(9100, "1.33.4")
			made.Name = "rockylinux-9-kube-v1.33.4"
			server.Edit(func(c *proxmoxtest.Cloud) { c.Guests = append(c.Guests, made) })
			p.Write(t, "made", "")
		}
	}
	require.NoError(t, running.Wait())

	engine("exit 1")
	assert.Contains(t, harness.MustExec(t, build()).Stderr, "already declared")
	p.Must(t, "delete", "nodeimage/pve-rockylinux-9-kube-v1.33.4", "--yes")
}
