//go:build !linux

package main

// runChild links no manager, which is most of the size of the binary for Linux.
func runChild([]string) (code int, isChild bool) { return 0, false }
