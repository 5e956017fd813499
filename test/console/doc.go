// Package console drives "slipway console" in headless Chromium, over a simulated plane.
package console
