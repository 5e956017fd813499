package etcd

import (
	"context"
	"fmt"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/etcdserver"
)

// minWaste keeps a small database from being rewritten for a few pages.
const minWaste = 16 << 20

// maintain gives back the space that compaction freed. The API server compacts
// every five minutes, but does so with a write, which a full database refuses.
// In that case maintain compacts too, and then lifts the alarm.
func maintain(ctx context.Context, server *etcdserver.EtcdServer) error {
	var full []*etcdserverpb.AlarmMember
	for _, alarm := range server.Alarms() {
		if alarm.Alarm == etcdserverpb.AlarmType_NOSPACE {
			full = append(full, alarm)
		}
	}
	if kv := server.KV(); full != nil && kv.FirstRev() < kv.Rev() {
		if _, err := server.Compact(ctx, &etcdserverpb.CompactionRequest{Revision: kv.Rev(), Physical: true}); err != nil {
			return fmt.Errorf("compacting: %w", err)
		}
	}

	size, used := server.Backend().Size(), server.Backend().SizeInUse()
	if full == nil && size-used < max(minWaste, used) {
		return nil
	}
	if err := server.Defragment(); err != nil {
		return fmt.Errorf("defragmenting: %w", err)
	}
	// If there is still no room, the next write raises the alarm again.
	for _, alarm := range full {
		request := &etcdserverpb.AlarmRequest{Action: etcdserverpb.AlarmRequest_DEACTIVATE, MemberID: alarm.MemberID, Alarm: alarm.Alarm}
		if _, err := server.Alarm(ctx, request); err != nil {
			return fmt.Errorf("lifting the space alarm: %w", err)
		}
	}
	return nil
}
