// Package stack tests the Stack and the component runner, through the built
// binary and a real registry.
package stack
