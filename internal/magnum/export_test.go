//go:build e2e

package magnum

var AddSignIn, APIBehind = addSignIn, apiBehind
