package visibility

import (
	"cmp"
	"iter"
	"slices"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility/internal/index"
)

// Use is a field that mentions what another object defines.
type Use struct {
	Field  Field
	Target Object
	// ByAlias says that the target is named by its queue id or AE title.
	ByAlias bool

	key digest.Key
	use digest.Use
}

// Doubt says why the use is only possible.
func (u Use) Doubt() digest.Doubt { return u.use.Doubt }

// Lines returns the lines of the use.
func (u Use) Lines() []int { return u.use.Lines() }

// Sends reports whether messages or requests go to the target.
func (u Use) Sends() bool {
	if t := u.Target.Type(); t != catalog.Channel && !slices.Contains(catalog.ConnectionTypes, t) {
		return false
	}
	return slices.ContainsFunc(u.Field.needs(), func(need digest.Need) bool { return need.Sends && need.Key() == u.key })
}

func (f Field) needs() []digest.Need {
	needs := f.Owner.entry.Digest().Needs
	from := func(slot int) int {
		i, _ := slices.BinarySearchFunc(needs, slot, func(need digest.Need, slot int) int { return cmp.Compare(int(need.Slot), slot) })
		return i
	}
	return needs[from(f.slot):from(f.slot+1)]
}

type symbolIn struct {
	key         digest.Key
	environment string
}

// meaning is an object that a symbol means.
type meaning struct {
	target     Object
	definition *digest.Definition
}

// definers returns the objects that define a symbol in the environment of a zone.
func (s *Scan) definers(key digest.Key, zoneID string) []meaning {
	symbol := symbolIn{key, s.state.Environment(zoneID)}
	found, isKnown := s.meanings[symbol]
	if isKnown {
		return found
	}
	isDefined := false
	for entry := range s.lookup.Defining(key) {
		isDefined = true
		for target, definition := range s.definitions(entry, key, zoneID) {
			// A reference shows its target's name to all who may read that. To find one by name is to list.
			if definition.Kind == digest.ByID || s.groupOf(entry).mayList {
				found = append(found, meaning{target, definition})
			}
		}
	}
	if !isDefined {
		return nil
	}
	slices.SortStableFunc(found, func(a, b meaning) int { return a.target.Compare(b.target) })
	if s.meanings == nil {
		s.meanings = map[symbolIn][]meaning{}
	}
	s.meanings[symbol] = found
	return found
}

// definitions yields an object's definitions of a symbol that the caller may see, if it is in a zone's environment.
func (s *Scan) definitions(entry *index.Entry, key digest.Key, zoneID string) iter.Seq2[Object, *digest.Definition] {
	return func(yield func(Object, *digest.Definition) bool) {
		object, readable := s.readable(entry)
		if !readable || s.state.Environment(entry.ZoneID) != s.state.Environment(zoneID) {
			return
		}
		all := entry.Digest().DefinitionsOf(key)
		for i := range all {
			if object.showsText(int(all[i].Slot)) && !yield(object, &all[i]) {
				return
			}
		}
	}
}

// UsesBy yields an object's uses of others, in no set order. A name that is picked at run time is
// among its Needs, and no use.
func (s *Scan) UsesBy(owner Object) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		d := owner.entry.Digest()
		for key := range d.Keys() {
			for _, m := range s.definers(key, owner.entry.ZoneID) {
				if s.stepIsLate() || s.meansIn(m, owner.entry.ZoneID) && !d.EachUse(m.definition, func(use digest.Use) bool {
					return isOwnScript(owner.entry, m.target) || !owner.showsText(use.Slot) || yield(m.usedBy(owner, use))
				}) {
					return
				}
			}
		}
	}
}

func (m meaning) usedBy(owner Object, use digest.Use) Use {
	return Use{Field: Field{owner, use.Slot}, Target: m.target, ByAlias: m.definition.IsAlias, key: m.definition.Key, use: use}
}

func isOwnScript(owner *index.Entry, target Object) bool {
	return owner == target.entry && owner.Type == catalog.PublishedFunction
}

// ExpectUsesOf makes it quicker to go through all of UsesOf.
func (s *Scan) ExpectUsesOf(target Object) { s.lookup.Prefetch(target.entry.Digest().Definitions) }

// UsesOf yields the uses of an object, in no set order. For one that the caller may not see it yields
// the zero Use and false.
func (s *Scan) UsesOf(target Object) iter.Seq2[Use, bool] {
	return func(yield func(Use, bool) bool) {
		definitions := target.entry.Digest().Definitions
		for i := range definitions {
			if !s.eachUseOf(meaning{target, &definitions[i]}, yield) {
				return
			}
		}
	}
}

func (s *Scan) eachUseOf(m meaning, yield func(Use, bool) bool) bool {
	for entry := range s.lookup.Mentioning(m.definition.Key) {
		if s.stepIsLate() {
			return false
		}
		if isOwnScript(entry, m.target) || !s.meansIn(m, entry.ZoneID) {
			continue
		}
		owner, isListed := s.listed(entry)
		if !entry.Digest().EachUse(m.definition, func(use digest.Use) bool {
			if !isListed || !owner.showsText(use.Slot) || !m.target.showsText(int(m.definition.Slot)) {
				return yield(Use{}, false)
			}
			return yield(m.usedBy(owner, use), true)
		}) {
			return false
		}
	}
	return true
}

// meansIn reports whether a symbol has a meaning in a zone. A name means the objects of that zone
// or, when it has none of the type, those in the other zones of its environment.
func (s *Scan) meansIn(m meaning, zoneID string) bool {
	if zoneID == m.target.entry.ZoneID || m.definition.Kind == digest.ByID {
		return true
	}
	key := m.definition.Key
	if m.definition.Kind == digest.InWords {
		key = m.definition.WholeKey() // Its own key is that of one word only.
	}
	return s.state.Environment(zoneID) == m.target.Environment() && !slices.ContainsFunc(s.definers(key, zoneID), func(rival meaning) bool {
		return rival.target.Type() == m.target.Type() && rival.target.entry.ZoneID == zoneID
	})
}
