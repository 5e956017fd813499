// Package magnum drives the Magnum API of a simulated plane with real clients, against real OpenStack services.
package magnum
