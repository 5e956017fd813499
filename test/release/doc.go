// Package release tries what "make dist" packed, away from the checkout. Run it with "make test-dist".
package release
