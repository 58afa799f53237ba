package visibility

import (
	"slices"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/visibility/internal/index"
)

// BlindSpots counts the readable objects that a scan or a comparison cannot see all of. No count depends
// on what the unseen text says, or a search would be a way to read it.
type BlindSpots struct {
	// Unclassified objects have text that the catalog cannot class.
	Unclassified int
	// The policy withholds a script or a field of these, or their listing.
	WithheldScripts, WithheldFields, WithheldListing int
	EncryptedHosts                                   int
	// RunTimeTargets have a script that chooses where it sends only at run time.
	RunTimeTargets int
	// RunTimeFields have a script that names a part of a message only at run time.
	RunTimeFields int
	// Unreadable objects are withheld because they cannot be read or indexed.
	Unreadable int
	// MaskedText objects have masked or omitted text that was not compared.
	MaskedText int
	// WithheldHistory objects may be read only as they are now.
	WithheldHistory int
}

// Add adds other counts.
func (b *BlindSpots) Add(other BlindSpots) {
	b.Unclassified += other.Unclassified
	b.WithheldScripts += other.WithheldScripts
	b.WithheldFields += other.WithheldFields
	b.WithheldListing += other.WithheldListing
	b.EncryptedHosts += other.EncryptedHosts
	b.RunTimeTargets += other.RunTimeTargets
	b.RunTimeFields += other.RunTimeFields
	b.Unreadable += other.Unreadable
	b.MaskedText += other.MaskedText
	b.WithheldHistory += other.WithheldHistory
}

// scopeKey is a scope in one state, but for its types.
type scopeKey struct {
	lookup              index.Serial
	zoneID, environment string
	allEnvironments     bool
}

// countedScope is what counting a scope's blind spots found.
type countedScope struct {
	key       scopeKey
	types     []catalog.Type
	metHidden bool
	BlindSpots
}

// BlindSpots counts those of a whole scope, wherever it starts. Most calls have the scope of their user's last.
func (s *Scan) BlindSpots(scope Scope) BlindSpots {
	key, last := scopeKey{s.lookup.Serial, scope.ZoneID, scope.Beside.Environment(), scope.Beside.IsZero()}, s.user.lastScope.Load()
	if last != nil && last.key == key && slices.Equal(last.types, scope.Types) {
		s.metHidden = s.metHidden || last.metHidden
		return last.BlindSpots
	}
	timeouts, metHiddenBefore := s.timeouts, s.metHidden
	s.metHidden = false
	counts := s.countBlindSpots(scope)
	if s.Complete() && s.timeouts == timeouts {
		s.user.lastScope.Store(&countedScope{key, scope.Types, s.metHidden, counts})
	}
	s.metHidden = s.metHidden || metHiddenBefore
	return counts
}

func (s *Scan) countBlindSpots(scope Scope) (sum BlindSpots) {
	for g := range s.groups(scope) {
		if cached := g.blindSpots.Load(); cached != nil && (scope.ZoneID == "" || g.ZoneID != "") {
			sum.Add(*cached)
			continue
		}
		var counts BlindSpots
		timeouts := s.timeouts
		for i := 0; i < len(g.Entries) && !s.stepIsLate(); i++ {
			switch object, readable := s.objectIn(scope, g, i); {
			case readable && !g.mayList:
				counts.WithheldListing++
			case readable && object.entry.Digest() != nil:
				counts.Add(object.BlindSpots())
			}
		}
		if sum.Add(counts); s.Complete() && s.timeouts == timeouts && (scope.ZoneID == "" || g.ZoneID != "") {
			g.blindSpots.Store(&counts)
		}
	}
	if s.lookup.HasGaps {
		sum.Unreadable += s.countUnreadable(scope)
	}
	return sum
}

// countUnreadable counts the rows that would be the caller's to list and read, as far as they can be told.
func (s *Scan) countUnreadable(scope Scope) (count int) {
	for _, t := range scope.Types {
		for _, row := range s.state.Table(t).Unreadable() {
			object := listing(s.state, t, row.ZoneID)
			if scope.ZoneID != "" && row.ZoneID != scope.ZoneID || !allows(s.decide(policy.List, object)) {
				continue
			}
			if object.ID = row.ID; allows(s.decide(policy.Read, object)) {
				count++
			}
		}
	}
	return count
}

// BlindSpots returns the object's own.
func (o Object) BlindSpots() (counts BlindSpots) {
	d := o.entry.Digest()
	if d.IsStub {
		return BlindSpots{Unreadable: 1}
	}
	for slot := range d.Slots {
		switch kind := d.Slots[slot].Kind; {
		case kind != redact.UnclassifiedSlot && kind != redact.ScriptSlot:
		case !o.shows(slot):
		case kind == redact.UnclassifiedSlot:
			counts.Unclassified = 1
		case d.Text(slot) != "" && !o.showsText(slot):
			counts.WithheldScripts = 1
		}
	}
	for name := range o.read.Omit {
		if o.couldHoldText(name) {
			counts.WithheldFields = 1
		}
	}
	if o.HasEncryptedHost() {
		counts.EncryptedHosts = 1
	}
	for need := range o.RunTimeChoices() {
		if need.Sends {
			counts.RunTimeTargets = 1
		}
	}
	if slices.ContainsFunc(d.Openings, func(opening digest.Opening) bool { return opening.IsDynamic && o.showsText(opening.Slot) }) {
		counts.RunTimeTargets = 1
	}
	if slices.ContainsFunc(d.FieldPickers, func(slot int32) bool { return o.showsText(int(slot)) }) {
		counts.RunTimeFields = 1
	}
	return counts
}

// couldHoldText reports whether the caller gets a placeholder for an omitted field, and that field
// is more than a secret or a list of users.
func (o Object) couldHoldText(name string) bool {
	field := o.view.Catalog().Shape(string(o.Type())).Field(name)
	if field == nil {
		return o.entry.Digest().HasUnlisted(name)
	}
	return field.Class != catalog.Secret && field.Class != catalog.PrivateKey && !slices.Contains([]catalog.Type{catalog.User, catalog.Role}, field.Target)
}
