// Package plane tests the built binary's management plane, without root.
package plane
