package site

// NodeAddressMark stands for a machine's own address, which no template can know.
const NodeAddressMark = "NODE_ADDRESS"

// FillInNodeAddress returns a command that replaces the mark in some files, with the source address of the
// machine's default route. Any change to it replaces machines, so it names nothing of the network. It sends no packet.
func FillInNodeAddress(files string) string {
	// Without the exit, both cloud-init and Ignition's script would go on to kubeadm.
	return `address=$(ip -4 -o route get 203.0.113.1 | sed -n 's/.* src \([0-9.]*\).*/\1/p') && test -n "$address" && ` +
		`sed -i "s/` + NodeAddressMark + `/$address/" ` + files + ` || exit 1`
}
