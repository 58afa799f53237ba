package main

import (
	"context"
	"log"
	"slices"
	"time"

	"qie-mcp/bench/report"
	"qie-mcp/bench/sitegen"
)

const stdioCalls = 1000

// measureShell times the ways in that start a process of their own: stdio and call.
func (b *bench) measureShell(ctx context.Context) error {
	if !b.wants(partShell) {
		return nil
	}
	log.Print("measuring stdio and call")
	admin := b.site.Administrator()
	table := report.NewTable("stdio and `call`, as an administrator", "Work", "Median", "Slowest")
	add := func(title string, times ...time.Duration) {
		table.Add(title, report.Seconds(median(times).Seconds()), report.Seconds(slices.Max(times).Seconds()))
	}
	var reads []sitegen.Call
	channels := b.site.Channels()
	for i := range min(stdioCalls, len(channels)) {
		reads = append(reads, admin.GetObject(scattered(channels, i)))
	}
	toFirstAnswer, times, err := b.timeStdio(ctx, reads)
	if err != nil {
		return err
	}
	add("stdio: start to first answer", toFirstAnswer)
	add("stdio: get_object, 9 KB, once the index is built", times...)

	times = nil
	for range min(b.rounds, mostStarts) {
		took, err := b.timeCall(ctx, reads[0])
		if err != nil {
			return err
		}
		times = append(times, took)
	}
	add("`call get_object`, start to exit", times...)
	report.Write(b.markdown, table)
	return nil
}

func (b *bench) timeCall(ctx context.Context, call sitegen.Call) (time.Duration, error) {
	args := append([]string{"call", call.Tool, string(call.Arguments.Append(nil)), "--user", call.User.Name}, b.serviceFlags(b.site)...)
	start := time.Now()
	result, err := output(ctx, b.binary, args...)
	took := time.Since(start)
	if err != nil {
		return 0, err
	}
	return took, call.Check(result)
}
