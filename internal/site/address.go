package site

import (
	"fmt"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// NodeAddressMark stands for a machine's own address, which no template can know.
const NodeAddressMark = "NODE_ADDRESS"

// FillInNodeAddress returns a command that replaces the mark in some files, with the address from
// which the machine reaches its network's gateway. Any change to it replaces machines.
func FillInNodeAddress(revision *v1.ClusterRevisionSpec, files string) string {
	return fmt.Sprintf(`address=$(ip -4 -o route get %s | sed -n 's/.* src \([0-9.]*\).*/\1/p') && test -n "$address" && sed -i "s/%s/$address/" %s`,
		revision.Site.Networks[0].Gateway, NodeAddressMark, files)
}
