package main

import (
	"context"
	"log"
	"os"
	"runtime"
	"slices"
)

// comparison holds the trials of one workload.
type comparison struct {
	workload
	ours, peer, edited, smaller, oursAlone, peerAlone *trial
}

func (b *bench) measureWorkloads(ctx context.Context) error {
	var comparisons []comparison
	for _, w := range workloads {
		if !b.wants(w.name) {
			continue
		}
		log.Print("measuring ", w.title)
		c, err := b.compare(ctx, w)
		if err != nil {
			return err
		}
		comparisons = append(comparisons, c)
	}
	if comparisons == nil {
		return nil
	}
	return b.reportWorkloads(comparisons)
}

func (b *bench) compare(ctx context.Context, w workload) (c comparison, err error) {
	c.workload = w
	if c.ours, err = newTrial(b.ours, w.calls); err != nil {
		return c, err
	}
	if c.peer, err = newTrial(b.peer, w.calls); err != nil {
		return c, err
	}
	if c.smaller, err = newTrial(b.smaller, w.calls); err != nil {
		return c, err
	}
	c.edited = c.ours.variant(b.wants(partEdits), connections, true)
	c.oursAlone = c.ours.variant(b.wants(partOneConnection), 1, false)
	c.peerAlone = c.peer.variant(b.wants(partOneConnection), 1, false)
	if err := b.interleave(ctx, c.ours, c.peer, c.edited, c.smaller, c.oursAlone, c.peerAlone); err != nil || !b.profile {
		return c, err
	}
	return c, b.saveProfiles(ctx, w.name, c.ours)
}

// interleave gives the trials their rounds in turn, so that a slow spell of the machine falls on all.
func (b *bench) interleave(ctx context.Context, trials ...*trial) error {
	trials = slices.DeleteFunc(trials, func(t *trial) bool { return t == nil })
	runtime.GC() // The garbage of verifying must not be collected during a round.
	for _, t := range trials {
		if _, err := t.round(ctx, b.length/4); err != nil {
			return err
		}
	}
	for range b.rounds {
		for _, t := range trials {
			length := b.length
			if t.connections == 1 {
				length /= 2 // With no queue, latency settles soon.
			}
			r, err := t.round(ctx, length)
			if err != nil {
				return err
			}
			t.rounds = append(t.rounds, r)
		}
		slices.Reverse(trials)
		// A whole run would write gigabytes.
		if err := os.Truncate(b.auditPath(), 0); err != nil {
			return err
		}
	}
	return nil
}
