package index

import (
	"runtime"

	"qie-mcp/internal/analysis/digest"
)

// Prefetch reads ahead what the first uses of some definitions will need. Each use leads through five
// places in memory, one after another. Taking each step for all uses together lets the processor wait
// for them at once, which gives find_usages about a tenth more calls a second.
func (l *Lookup) Prefetch(definitions []digest.Definition) {
	type use struct {
		entry  *Entry
		digest *digest.Digest
		key    digest.Key
		slot   int
	}
	uses := make([]use, 0, 48)
	for i := range definitions {
		ordinals := l.base.mentions.of(definitions[i].Key)
		for _, ordinal := range ordinals[:min(len(ordinals), cap(uses)-len(uses))] {
			uses = append(uses, use{entry: l.base.entries[ordinal], key: definitions[i].Key})
		}
	}
	read := 0
	for i := range uses {
		uses[i].digest = uses[i].entry.Digest()
	}
	for _, u := range uses {
		read += firstByte(u.entry.ID) + firstByte(u.entry.lowerName) + u.digest.PrefetchMention(u.key)
	}
	for i := range uses {
		uses[i].slot = max(0, uses[i].digest.FirstSlot(uses[i].key))
	}
	for _, u := range uses {
		read += int(u.digest.Slots[u.slot].Kind)
	}
	for _, u := range uses {
		read += firstByte(u.digest.Place(u.slot))
	}
	runtime.KeepAlive(read)
}

func firstByte(text string) int {
	if text == "" {
		return 0
	}
	return int(text[0])
}
