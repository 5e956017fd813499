// Package mirror measures "slipway mirror" beside skopeo. Run it with "make bench-mirror".
package mirror
