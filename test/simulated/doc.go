// Package simulated takes clusters through their later life on a simulated
// plane: the built binary and the real Cluster API controllers, with fake machines.
package simulated
