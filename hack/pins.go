//go:build pins

// Package hack keeps modules that nothing else imports in go.mod.
//
// k8s.io/kubernetes requires its staging modules at v0.0.0 and relies on
// replace directives, which "go install" forbids. Each must therefore be
// required here at a real version, and "go mod tidy" drops a requirement
// unless something imports it.
package hack

import (
	_ "k8s.io/code-generator"
	_ "k8s.io/cri-streaming/pkg/streaming"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)
