package server

import (
	"context"
	"os"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"time"
)

// The heap is mostly the index, which lives on. Go's default of letting the heap double between
// collections would waste as much again on a large site, and collect without pause on a small one.
// Without this, the peak at 5,000 channels is about 150 MB higher.
const (
	headroomBytes           = 40 << 20
	leastGrowth, mostGrowth = 20, 400 // percent
)

// tuneCollector keeps about headroomBytes for garbage, unless GOGC or GOMEMLIMIT is set.
func tuneCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
	for ticks := time.Tick(250 * time.Millisecond); ; {
		runtimemetrics.Read(samples)
		live, current := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		// In steps of five, since each change briefly stops the world.
		if wanted := min(max(100*headroomBytes/max(live, 1), leastGrowth), mostGrowth) / 5 * 5; wanted != current {
			debug.SetGCPercent(int(wanted))
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
