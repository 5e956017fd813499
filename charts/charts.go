// Package charts holds the Helm chart, from which "slipway install" renders too.
package charts

import "embed"

// Files has the chart in the folder slipway. Its templates may use only the
// functions that package incluster gives them.
//
//go:embed slipway
var Files embed.FS
