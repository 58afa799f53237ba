package digest

import (
	"cmp"
	"iter"
	"math/bits"
	"regexp"
	"slices"
	"sort"
	"strings"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/redact/mask"
	"qie-mcp/internal/script"
	"qie-mcp/internal/text/lines"
)

// Mention is a line on which a symbol appears. Line is 0 where lines are not told.
type Mention struct {
	Key        Key
	Slot, Line int32
}

// Need is a symbol that must mean some object, once for each slot.
type Need struct {
	Symbol
	Slot, Line int32
	// Sends says that messages or requests go to the object.
	Sends bool
}

// Literal is a typed-in string that is given to a function.
type Literal struct {
	Argument
	Slot, Line int32
}

// variableTag is {v:NAME}, with perhaps a format indicator after the v. Its spelling is not published.
var variableTag = regexp.MustCompile(`\{([vV](?:\[[^\]{}]*\]|\([^){}]*\)|[^:{}\r\n]){0,40}):([^{}\r\n]*)(\}?)`)

// Keys yields the key of every symbol that the object mentions, once.
func (d *Digest) Keys() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for i, mention := range d.mentions {
			if (i == 0 || mention.Key != d.mentions[i-1].Key) && !yield(mention.Key) {
				return
			}
		}
	}
}

func (d *Digest) mentionsOf(key Key) []Mention {
	return withKey(d.mentions, key, func(m Mention) Key { return m.Key })
}

// PrefetchMention reads the memory near a key that the object mentions. The result means nothing.
func (d *Digest) PrefetchMention(key Key) int {
	return int(d.mentions[likelyIndex(key, len(d.mentions))].Slot) + len(d.Slots) + len(d.Inactive) + int(d.facts.Enabled)
}

// FirstSlot returns the first slot that has a key which the object mentions, or NoSlot.
func (d *Digest) FirstSlot(key Key) int { return int(d.mentionsOf(key)[0].Slot) }

// likelyIndex is as far into a sorted list as a key is into the range of keys, which are hashes.
func likelyIndex(key Key, length int) int {
	index, _ := bits.Mul64(uint64(key), uint64(length))
	return int(index)
}

// withKey returns the items of a sorted list that have a key.
func withKey[T any](sorted []T, key Key, keyOf func(T) Key) []T {
	start := likelyIndex(key, len(sorted)) // Walking from there touches less memory than a binary search.
	if len(sorted) > 4096 {                // One key may then fill much of the list.
		start = sort.Search(len(sorted), func(i int) bool { return keyOf(sorted[i]) >= key })
	}
	for start < len(sorted) && keyOf(sorted[start]) < key {
		start++
	}
	for start > 0 && keyOf(sorted[start-1]) >= key {
		start--
	}
	end := start
	for end < len(sorted) && keyOf(sorted[end]) == key {
		end++
	}
	return sorted[start:end]
}

// collector gathers an object's mentions.
type collector struct {
	*Digest
	zoneID string
	slot   int32
	// needed holds the places in Needs of the slot's symbols.
	needed map[Symbol]int
}

func (d *Digest) collectMentions(zoneID string, sources []redact.Source) {
	c := collector{Digest: d, zoneID: zoneID, needed: map[Symbol]int{}}
	holes := d.Holes
	for slot, source := range sources {
		c.slot = int32(slot)
		clear(c.needed)
		switch d.Slots[slot].Kind {
		case redact.PlainSlot:
			c.readField(source)
		case redact.ScriptSlot:
			c.readScript(source.Script)
		case redact.ReferenceSlot:
			for holes[0].Slot != slot {
				holes = holes[1:]
			}
			c.readReference(holes[0], source)
		case redact.UnclassifiedSlot:
			c.readUnclassified(source.Masked.Text)
		case redact.SecretSlot, redact.ContentSlot:
			for _, tag := range variableTag.FindAllStringSubmatch(source.Tags, -1) {
				c.mention(Symbol{ByName, catalog.SystemVariable, strings.TrimSpace(tag[2])}, 0)
			}
		}
	}
	c.slot = NoSlot
	c.readFacts()

	slices.SortFunc(d.mentions, func(a, b Mention) int {
		if a.Key != b.Key {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Line, b.Line))
	})
	d.mentions = slices.Clone(slices.Compact(d.mentions))
	slices.SortStableFunc(d.Needs, func(a, b Need) int { return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Line, b.Line)) })
	d.Needs, d.Literals = slices.Clone(d.Needs), slices.Clone(d.Literals)
}

func (c *collector) mention(symbol Symbol, line int) {
	c.mentions = append(c.mentions, Mention{symbol.Key(), c.slot, int32(line)})
}

func (c *collector) need(symbol Symbol, line int, sends bool) {
	if symbol.Kind == ByQueue {
		c.mention(Symbol{Kind: SendsToQueue}, 0)
	}
	if i, repeated := c.needed[symbol]; repeated {
		c.Needs[i].Sends, c.Needs[i].Line = c.Needs[i].Sends || sends, min(c.Needs[i].Line, int32(line))
		return
	}
	c.needed[symbol] = len(c.Needs)
	symbol.Name = strings.Clone(symbol.Name) // A part of the stored script would keep all of it in memory.
	c.Needs = append(c.Needs, Need{symbol, c.slot, int32(line), sends})
}

func (c *collector) mentionAndNeed(symbol Symbol, line int, sends bool) {
	c.mention(symbol, line)
	c.need(symbol, line, sends)
}

func isDestination(shape *catalog.Shape) bool { return shape.Name == "node.destination" }

func (c *collector) readReference(target redact.Hole, source redact.Source) {
	symbol := Symbol{ByID, target.Type, target.ID}
	c.need(symbol, 0, isDestination(source.Shape) && slices.Contains(catalog.ConnectionTypes, target.Type))
	// To be listed, as in a package, is not to be used.
	if !source.Field.List {
		c.mention(symbol, 0)
	}
}

func (c *collector) readField(source redact.Source) {
	switch name, text := source.Field.Name, source.Masked.Text; {
	case text == "" || name == "description" || name == "name":
	case name == "channelQueueId" && isDestination(source.Shape):
		c.mentionAndNeed(Symbol{ByQueue, catalog.Channel, text}, 0, true)
	default:
		c.readTags(text, 0)
	}
}

// readTags finds the variables that a template names. All of a literal is on its given line, and a field has lines of its own.
func (c *collector) readTags(text string, literalLine int) {
	if !strings.Contains(text, "{v") && !strings.Contains(text, "{V") {
		return
	}
	counter := lines.NewCounter(text)
	for _, at := range variableTag.FindAllStringSubmatchIndex(text, -1) {
		indicator, name, isClosed := text[at[2]:at[3]], strings.TrimSpace(text[at[4]:at[5]]), at[6] < at[7]
		symbol, line := Symbol{ByName, catalog.SystemVariable, name}, cmp.Or(literalLine, counter.At(at[0]))
		// {value: 1} has the form too, so only the plain one must name something.
		switch isPlain := longestWord(indicator[:min(len(indicator), 2)]) == "v"; {
		case !isClosed && isPlain:
			c.pickAtRunTime(catalog.SystemVariable, line, false)
		case !isClosed || name == "":
		case isPlain:
			c.mentionAndNeed(symbol, line, false)
		default:
			c.mention(symbol, line)
		}
	}
}

func (c *collector) pickAtRunTime(t catalog.Type, line int, sends bool) {
	c.mentionAndNeed(Symbol{Dynamic, t, c.zoneID}, line, sends)
	if sends {
		c.mention(Symbol{Kind: SendsDynamically, Type: t}, line)
	}
}

func (c *collector) readWords(text string) {
	c.mention(Symbol{Kind: InWords}, 0)
	seen := map[string]bool{}
	for word := range words(text) {
		if !seen[word] {
			seen[word] = true
			c.mention(Symbol{Kind: InWords, Name: word}, 0)
		}
	}
}

func (c *collector) readUnclassified(text string) {
	if c.unclassified == nil {
		c.unclassified = map[int]string{}
	}
	c.unclassified[int(c.slot)] = text
	c.readWords(text)
}

func (c *collector) readScript(s *script.Script) {
	if s.Err != nil {
		c.readWords(s.Source)
		return
	}
	const function = catalog.PublishedFunction
	for _, global := range s.Globals {
		c.mention(Symbol{ByName, function, global.Name}, global.Line)
		// A script's other free names may be anything.
		if global.Called && !script.IsBuiltin(global.Name) {
			c.need(Symbol{ByName, function, global.Name}, global.Line, false)
		}
	}
	for _, property := range s.Properties {
		if property.OfThis {
			c.mention(Symbol{OfThis, function, property.Name}, property.Line)
		} else {
			c.mention(Symbol{AsProperty, function, property.Name}, property.Line)
		}
	}
	for _, use := range s.Names {
		c.readName(use)
	}
	c.readOpenings(s)
	c.readCacheKeys(s)
	for _, literal := range s.Strings {
		c.mention(Symbol{Kind: InString, Name: literal.Value}, literal.Line)
		c.readTags(literal.Value, literal.Line)
		if s.Evaluates {
			c.readWords(literal.Value)
		}
	}
	for _, argument := range s.Arguments {
		if value := argument.Value; value != "" && !strings.Contains(value, mask.SecretMarker) && !variableTag.MatchString(value) {
			c.Literals = append(c.Literals, Literal{Argument{Symbol{ByName, function, argument.Function}.Key(), argument.Position}, c.slot, int32(argument.Line)})
		}
	}
}

func (c *collector) readName(use script.NameUse) {
	symbol := Symbol{ByName, catalog.Type(use.Target), use.Name}
	if use.Target == script.Queue {
		symbol.Kind, symbol.Type = ByQueue, catalog.Channel
	}
	// A masked name could be any.
	if use.Dynamic || strings.Contains(use.Name, mask.SecretMarker) || strings.Contains(use.Name, mask.ContentMarker) {
		c.pickAtRunTime(symbol.Type, use.Line, use.Sends)
	} else {
		c.mentionAndNeed(symbol, use.Line, use.Sends)
	}
}

func (c *collector) readFacts() {
	if c.facts.HostEncrypted {
		c.mention(Symbol{Kind: HasEncryptedHost}, 0)
	}
	if len(c.facts.UnknownKinds) > 0 {
		c.mention(Symbol{Kind: HasUnknownKind}, 0)
	}
	for _, endpoint := range c.facts.Endpoints {
		if endpoint.Port != 0 {
			c.mention(Port(endpoint.Direction, endpoint.Port), 0)
		}
	}
}
