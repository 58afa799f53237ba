package main

import (
	"context"
	"errors"
	"log"
	"time"

	"qie-mcp/bench/load"
	"qie-mcp/bench/report"
	"qie-mcp/bench/sitegen"
)

const (
	mostStarts        = 3
	firstAnswerTarget = time.Second
	indexTarget       = 3 * time.Second
	shellTarget       = 2 * time.Second
	firstCallTarget   = 500 * time.Millisecond
)

type starter func(context.Context, *installation) (*server, error)

// measureStart times fresh processes. PostgreSQL stays warm.
func (b *bench) measureStart(ctx context.Context) error {
	if !b.wants(partStart) {
		return nil
	}
	log.Print("measuring fresh servers")
	reads, err := verifyFirstReads(b.ours)
	if err != nil {
		return err
	}
	peerReads, err := verifyFirstReads(b.peer)
	if err != nil {
		return err
	}
	measure := func(title string) error {
		if err := b.timeStarts(ctx, title); err != nil {
			return err
		}
		return b.timeFirstReads(ctx, reads, peerReads)
	}
	if err := measure("A fresh server"); err != nil {
		return err
	}
	if _, err := b.site.conn.Exec(ctx, "TRUNCATE qie_mcp.digest"); err != nil {
		return err
	}
	if err := measure("A fresh server with no stored digests, as over views"); err != nil {
		return err
	}
	start := time.Now()
	_, err = output(ctx, b.binary, "migrate", "--database-url", b.site.url)
	table := report.NewTable("Storing the digests", "Work", "Time")
	table.Add("`migrate`, with none stored", report.Seconds(time.Since(start).Seconds()))
	report.Write(b.markdown, table)
	return err
}

func (b *bench) timeStarts(ctx context.Context, title string) error {
	var firstAnswers, indexed, firstCalls, fromShell []time.Duration
	for range min(b.rounds, mostStarts) {
		err := b.onFresh(ctx, b.startOurs, func(s *server) error {
			if _, _, err := s.timeEach(b.site.Administrator().GetObject(b.site.Objects[len(b.site.Channels())/2])); err != nil {
				return err
			}
			firstAnswers = append(firstAnswers, time.Since(s.started))
			if err := s.awaitIndex(ctx); err != nil {
				return err
			}
			indexed = append(indexed, time.Since(s.started))
			took, _, err := s.timeEach(firstSearches(b.site.Site)...)
			firstCalls = append(firstCalls, took...)
			return err
		})
		if err != nil {
			return err
		}
		took, err := b.timeCall(ctx, b.site.Administrator().FindUsages(b.site.Shared()[0]))
		if err != nil {
			return err
		}
		fromShell = append(fromShell, took)
	}
	table := latencyTable(title)
	addLatency(table, "Start to first answer", firstAnswers, firstAnswerTarget)
	addLatency(table, "Start to index ready", indexed, indexTarget)
	addLatency(table, "Each user's first call, a search of all they may read", firstCalls, firstCallTarget)
	addLatency(table, "`call find_usages`, start to exit", fromShell, shellTarget)
	report.Write(b.markdown, table)
	return nil
}

func firstSearches(site *sitegen.Site) (calls []sitegen.Call) {
	term := site.Literal(site.Objects[0].Name)
	for _, user := range site.Users {
		calls = append(calls, user.Search(term))
	}
	return calls
}

// verifyFirstReads checks on a warm server the answers that a fresh one is held to.
func verifyFirstReads(warm *server) (*trial, error) {
	return newTrial(warm, func(site *sitegen.Site) []sitegen.Call { return spread(site.Objects, 0, (*sitegen.User).GetObject) })
}

func (b *bench) timeFirstReads(ctx context.Context, ours, peer *trial) error {
	ours, peer = ours.variant(true, connections, false), peer.variant(true, connections, false)
	readAll := func(t *trial, start starter) error {
		if t == nil {
			return nil
		}
		return b.onFresh(ctx, start, func(s *server) error {
			r, err := load.Run(s.address, t.requests, load.Plan{Connections: t.connections, MaxCalls: len(t.requests), Length: startLimit})
			t.rounds = append(t.rounds, round{Round: r})
			return err
		})
	}
	for range min(b.rounds, mostStarts) {
		if err := errors.Join(readAll(ours, b.startOurs), readAll(peer, b.startPeer)); err != nil {
			return err
		}
	}
	table := report.NewTable("Each object's first read, from the moment that such a server listens", "Calls a second", "Toolbox", "Ratio", "Target", "p99", "Toolbox's")
	ratio := ours.figure(perSecond) / peer.figure(perSecond)
	table.Add(report.Count(ours.figure(perSecond)), report.Count(peer.figure(perSecond)), report.Times(ratio),
		report.AtLeast(ratio, 1, report.Times), report.Seconds(ours.figure(p99)), report.Seconds(peer.figure(p99)))
	report.Write(b.markdown, table)
	return nil
}

func (b *bench) onFresh(ctx context.Context, start starter, work func(*server) error) error {
	s, err := start(ctx, b.site)
	if err != nil {
		return err
	}
	defer stopServers(s)
	return work(s)
}
