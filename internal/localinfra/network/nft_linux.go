package network

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// nftDocument is the part of libnftables-json(5) that egress needs.
type nftDocument struct {
	Items []nftItem `json:"nftables"`
}

type nftItem struct {
	Chain *nftChain `json:"chain,omitempty"`
	Rule  *nftRule  `json:"rule,omitempty"`

	Insert *nftItem `json:"insert,omitempty"`
	Delete *nftItem `json:"delete,omitempty"`
}

type nftChain struct {
	Family string `json:"family"`
	Table  string `json:"table"`
	Name   string `json:"name"`
	Hook   string `json:"hook"`
	Policy string `json:"policy"`
}

type nftRule struct {
	Family  string          `json:"family"`
	Table   string          `json:"table"`
	Chain   string          `json:"chain"`
	Handle  int             `json:"handle,omitempty"`
	Comment string          `json:"comment,omitempty"`
	Expr    json.RawMessage `json:"expr,omitempty"`
}

func (d nftDocument) hasComment(comment string) bool {
	return slices.ContainsFunc(d.Items, func(item nftItem) bool { return item.Rule != nil && item.Rule.Comment == comment })
}

// rulesAccepting returns the rules whose only condition is a link's name and
// whose verdict is accept. They are known by this shape because a trip through
// iptables-save and iptables-restore hides their comments from nft.
func (d nftDocument) rulesAccepting(link string) []nftRule {
	var rules []nftRule
	for _, item := range d.Items {
		if item.Rule != nil && item.Rule.accepts(link) {
			rules = append(rules, *item.Rule)
		}
	}
	return rules
}

func (r nftRule) accepts(link string) bool {
	var statements []struct {
		Match *struct {
			Op    string `json:"op"`
			Right any    `json:"right"`
		} `json:"match"`
		Accept json.RawMessage `json:"accept"`
	}
	if json.Unmarshal(r.Expr, &statements) != nil || len(statements) < 2 {
		return false
	}
	for _, s := range statements[1:] {
		if s.Match != nil {
			return false
		}
	}
	first, last := statements[0], statements[len(statements)-1]
	return first.Match != nil && first.Match.Op == "==" && first.Match.Right == link && last.Accept != nil
}

func nftList(ctx context.Context) (nftDocument, error) {
	var ruleset nftDocument
	output, err := nft(ctx, nil, "--json", "--terse", "list", "ruleset")
	if err != nil {
		return ruleset, err
	}
	if err := json.Unmarshal(output, &ruleset); err != nil {
		return ruleset, fmt.Errorf("decode the nftables ruleset: %w", err)
	}
	return ruleset, nil
}

// nftChange applies commands in one transaction. They are JSON because they
// name other people's tables and chains.
func nftChange(ctx context.Context, commands []nftItem) error {
	if len(commands) == 0 {
		return nil
	}
	input, err := json.Marshal(nftDocument{commands})
	if err != nil {
		return err
	}
	_, err = nft(ctx, input, "--json", "--file", "-")
	return err
}

// nftReplaceTable makes body the whole of one of our tables, in one
// transaction. An empty body removes the table.
func nftReplaceTable(ctx context.Context, name, body string) error {
	script := fmt.Sprintf("add table ip %[1]s\ndelete table ip %[1]s\n", name)
	if body != "" {
		script += fmt.Sprintf("table ip %s {%s}\n", name, body)
	}
	_, err := nft(ctx, []byte(script), "--file", "-")
	return err
}

func nft(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	runtime.LockOSThread() // the parent-death signal follows the thread
	defer runtime.UnlockOSThread()

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "nft", args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output, err := cmd.Output()
	if err != nil {
		complaint, _, _ := strings.Cut(stderr.String(), "\n")
		return nil, fmt.Errorf("nft %s: %w: %s", strings.Join(args, " "), err, complaint)
	}
	return output, nil
}
