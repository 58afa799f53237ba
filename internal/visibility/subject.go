package visibility

import (
	"time"

	"qie-mcp/internal/analysis/compare"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
)

// Subject is an object, perhaps gone, that a change or a difference is of. The caller may read it.
type Subject struct {
	view    *View
	version *version
	zone    ZoneRef
}

// ZoneRef is a zone as a result names it. Its name is empty where a policy shows an object and not its zone.
type ZoneRef struct{ ID, Name, Environment string }

// Show returns the subject and its zone for a result, and notes them for the audit log.
func (s Subject) Show() (Ref, ZoneRef) {
	if s.zone.Name != "" {
		s.view.disclosePast(Ref{catalog.Zone, s.zone.ID, s.zone.Name})
	}
	return s.view.disclosePast(Ref{s.version.Type, s.version.ID, s.version.shownName()}), s.zone
}

// ShowTargets notes for the audit log the objects that a difference names.
func (s Subject) ShowTargets(d *compare.Difference) {
	for _, target := range d.Targets {
		s.view.disclosePast(Ref(target))
	}
}

// Position returns the subject's place among those of one comparison.
func (s Subject) Position() Position { return s.version.position() }

// endOfTime is later than every state.
var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// zoneOf names a version's zone as it is now, or else was last.
func (d *differ) zoneOf(s *version) (ZoneRef, error) {
	zone := ZoneRef{ID: s.facts[0].ZoneID, Environment: s.Environment}
	name, isKnown := d.zones[zone.ID]
	if !isKnown && zone.ID != "" {
		key := store.RecordKey{Type: catalog.Zone, ID: zone.ID}
		found := d.currentVersion(key)
		if d.state.Table(catalog.Zone).ByID(zone.ID) == nil {
			moment := store.Moment{RecordKey: key, At: endOfTime}
			pasts, err := d.state.StatesAt(d.ctx, moment)
			if err != nil {
				return zone, err
			}
			if past, exists := pasts[moment]; exists {
				found = d.pastVersion(past.Previous, &past.Last)
			}
		}
		if found != nil {
			name = found.shownName()
		}
		d.zones[zone.ID] = name
	}
	zone.Name = name
	return zone, nil
}

func (d *differ) subject(s *version) (Subject, error) {
	zone, err := d.zoneOf(s)
	return Subject{d.View, s, zone}, err
}
