// Package sites tests the checks of libvirt against a real libvirtd, and those of KubeVirt
// and bare metal against a real API server. No machine boots, and no operator runs.
package sites
