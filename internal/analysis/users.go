package analysis

import (
	"slices"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

// Users returns the channels that certainly use an object, also through shared code, and those that only may.
func Users(scan *visibility.Scan, object visibility.Object) (certain, possible []visibility.Object) {
	for rest := Find(scan, object, true).Rows; len(rest) > 0; {
		owner, isCertain := rest[0].Field.Owner, false
		for ; len(rest) > 0 && rest[0].Field.Owner.Is(owner); rest = rest[1:] {
			isCertain = isCertain || rest[0].rank() == 0
		}
		switch {
		case owner.Type() != catalog.Channel:
		case isCertain:
			certain = append(certain, owner)
		default:
			possible = append(possible, owner)
		}
	}
	return certain, possible
}

// runners returns the fields of channels that run a field, in order. A channel's own field runs itself.
func runners(scan *visibility.Scan, field visibility.Field) []Send {
	if field.Owner.Type() == catalog.Channel {
		return []Send{{From: field, Certainty: Certainty{Inactive: field.IsInactive()}}}
	}
	w := newUpwardWalk(scan)
	w.add(Usage{Field: field})
	return w.sends()
}

// sendersTo is ReachOf backwards: the fields of channels that send to some objects of one type. It
// walks the shared code three times, however many there are.
func sendersTo(scan *visibility.Scan, targets []visibility.Object) (sends []Send) {
	named, held := newUpwardWalk(scan), newUpwardWalk(scan)
	for _, target := range targets {
		for use, isVisible := range scan.UsesOf(target) {
			if isVisible && use.Doubt() == digest.Certain && use.Sends() {
				named.add(Usage{Field: use.Field, Target: target})
			} else if isVisible && use.Doubt() == digest.NameInString && canReceive(target, use.ByAlias) {
				held.add(Usage{Field: use.Field, Target: target})
			}
		}
	}
	sends = named.sends()
	holders := held.sends()
	if len(holders) == 0 {
		return sends
	}
	picking := newUpwardWalk(scan)
	for _, field := range scan.RunTimeSenders(targets[0]) {
		picking.add(Usage{Field: field})
	}
	best := map[visibility.Named]Send{}
	for _, send := range picking.sends() {
		if known, isKnown := best[send.From.Owner.Named()]; !isKnown || send.rank() < known.rank() {
			best[send.From.Owner.Named()] = send
		}
	}
	for _, holder := range holders {
		if send, picks := best[holder.From.Owner.Named()]; picks {
			sends = append(sends, Send{send.From, holder.To, send.and(Certainty{true, holder.Inactive})})
		}
	}
	return sends
}

// inChannels follows the walk's usages up to the channels that run them. A name that is picked at
// run time leads nowhere, as it does from a channel.
func (w *upwardWalk) inChannels() []*Usage {
	w.followSharedCode()
	return slices.DeleteFunc(w.result().Rows, func(usage *Usage) bool {
		return usage.Field.Owner.Type() != catalog.Channel || usage.Doubt == digest.DynamicName
	})
}

func (w *upwardWalk) sends() (sends []Send) {
	for _, usage := range w.inChannels() {
		sends = append(sends, Send{usage.Field, usage.Target, Certainty{usage.Doubt != digest.Certain, usage.Inactive}})
	}
	return sends
}
