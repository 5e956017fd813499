// Package openstack runs the real OpenStack provider against real OpenStack services: make test-openstack.
package openstack
