package main

import (
	"fmt"

	"qie-mcp/bench/report"
)

// The targets, as multiples of what each figure is compared with.
const (
	leastOfPeer       = 2
	leastOfPeerAlone  = 1.5
	mostP99, aimP99   = 1, 0.5
	leastUnderEdits   = 0.9
	leastOfSmallerOne = 0.8
)

func (b *bench) reportWorkloads(comparisons []comparison) error {
	title := fmt.Sprintf("Calls a second, %d connections, %s channels", connections, report.Count(float64(b.sizes[0])))
	throughput := report.NewTable(title, "Work", "qie-mcp", "Toolbox", "Ratio", "Target", "Aim", "Spread of rounds: qie-mcp", "Toolbox")
	latency := report.NewTable("p99 latency", "Work", "qie-mcp", "Toolbox", "Ratio", "Target", "Aim")
	edits := report.NewTable("Calls a second with one edit committed every second", "Work", "Quiet", "With edits", "Share", "Target", "p99 with edits")
	scale := report.NewTable("Calls a second by size of site", "Work",
		report.Count(float64(b.sizes[len(b.sizes)-1]))+" channels", report.Count(float64(b.sizes[0]))+" channels", "Share", "Target", "Mean bytes of a result")
	alone := report.NewTable("One connection", "Work", "qie-mcp: calls a second", "Toolbox", "Ratio", "Target", "qie-mcp: median", "Toolbox")
	cost := report.NewTable("CPU microseconds for each call", "Work",
		"qie-mcp", "Its PostgreSQL", "Its load generator", "Toolbox", "Its PostgreSQL", "Its load generator")
	sizes := report.NewTable("Requests, and mean bytes of an answer", "Work", "Requests", "qie-mcp: result", "Toolbox", "qie-mcp: response", "Toolbox")
	var bars []report.Bars

	for _, c := range comparisons {
		ours, peer := c.ours.figure(perSecond), c.peer.figure(perSecond)
		bars = append(bars, report.Bars{Label: c.title, Ours: ours, Peer: peer})
		throughput.Add(c.title, report.Count(ours), report.Count(peer), report.Times(ours/peer),
			report.AtLeast(ours/peer, leastOfPeer, report.Times), report.AtLeast(ours/peer, c.aim, report.Times),
			report.Percent(c.ours.spread()), report.Percent(c.peer.spread()))

		tail := c.ours.figure(p99) / c.peer.figure(p99)
		latency.Add(c.title, report.Seconds(c.ours.figure(p99)), report.Seconds(c.peer.figure(p99)), report.Times(tail),
			report.AtMost(tail, mostP99, report.Times), report.AtMost(tail, aimP99, report.Times))

		cost.Add(append(append([]string{c.title}, cpuCells(c.ours)...), cpuCells(c.peer)...)...)
		ourResult, ourResponse := c.ours.sizes()
		peerResult, peerResponse := c.peer.sizes()
		sizes.Add(c.title, report.Count(float64(len(c.ours.requests))),
			report.Count(ourResult), report.Count(peerResult), report.Count(ourResponse), report.Count(peerResponse))

		if c.edited != nil {
			edited := c.edited.figure(perSecond)
			edits.Add(c.title, report.Count(ours), report.Count(edited), report.Percent(edited/ours),
				report.AtLeast(edited/ours, leastUnderEdits, report.Percent), report.Seconds(c.edited.figure(p99)))
		}
		if c.smaller != nil {
			smaller := c.smaller.figure(perSecond)
			smallerResult, _ := c.smaller.sizes()
			scale.Add(c.title, report.Count(smaller), report.Count(ours), report.Percent(ours/smaller),
				report.AtLeast(ours/smaller, leastOfSmallerOne, report.Percent), report.Count(smallerResult)+" and "+report.Count(ourResult))
		}
		if c.oursAlone != nil {
			ours, peer := c.oursAlone.figure(perSecond), c.peerAlone.figure(perSecond)
			alone.Add(c.title, report.Count(ours), report.Count(peer), report.Times(ours/peer), report.AtLeast(ours/peer, leastOfPeerAlone, report.Times),
				report.Seconds(c.oursAlone.figure(medianLatency)), report.Seconds(c.peerAlone.figure(medianLatency)))
		}
	}
	report.Write(b.markdown, throughput, latency, edits, scale, alone, cost, sizes)
	if b.peer == nil {
		return nil
	}
	return b.save("throughput.svg", report.Chart(title, "qie-mcp", "MCP Toolbox", bars))
}

func cpuCells(t *trial) []string {
	return []string{report.Count(t.figure(serverMicros)), report.Count(t.figure(postgresMicros)), report.Count(t.figure(generatorMicros))}
}
