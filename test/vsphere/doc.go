// Package vsphere runs the real vSphere provider against govmomi's vCenter simulator: make test-vsphere.
package vsphere
