package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
)

// Restore puts the zones' objects back as they were at a time, as a new snapshot: those of one zone,
// given its name or id, or else all. Of the options, it takes Catalog, DryRun, Force, Compare and Progress.
func Restore(ctx context.Context, writer *store.Writer, at time.Time, zone string, options Options) (*Report, error) {
	j := newJob("restore "+at.UTC().Format(time.RFC3339Nano), options)
	return j.run(ctx, writer, func(tx *store.Import, p *plan) (err error) {
		var chosen store.Named
		if zone != "" {
			if chosen, err = tx.FindZone(ctx, zone, true); err != nil {
				return err
			}
			j.entry.Command += " --zone " + chosen.String()
		}
		objects, err := tx.ObjectsAt(ctx, at, chosen.ID)
		if err != nil {
			return err
		}
		switch begins, err := tx.HistoryBegins(ctx, chosen.ID); {
		case err != nil:
			return err
		case begins.IsZero():
			return errors.New("there is no history to restore from")
		case at.Before(begins):
			return fmt.Errorf("there is nothing to restore from before %s, where this history begins", begins.Format(time.RFC3339Nano))
		}
		zones, err := tx.ZonesAt(ctx, at)
		if err != nil {
			return err
		}
		p.restoreObjects(objects, chosen.ID)
		return p.restoreZones(zones)
	})
}

// restoreObjects plans the objects as they were, and removes from the zone, or from all, those that came later.
func (p *plan) restoreObjects(objects []store.PastRecord, zoneID string) {
	wanted := map[store.RecordKey]bool{}
	for _, past := range objects {
		wanted[past.RecordKey] = true
	}
	for _, past := range objects {
		current := store.RecordKey{Type: past.Type, ID: past.CurrentID}
		if p.exists(current) && !wanted[current] && !p.exists(past.RecordKey) {
			p.rename(current, past.ID)
		}
		for _, id := range past.FormerIDs {
			p.newIDs[store.RecordKey{Type: past.Type, ID: id}] = past.ID
		}
		if past.Body == "" {
			p.report.countUnchanged(past.Type)
			continue
		}
		if past.Type == catalog.Channel {
			past.Status = cmp.Or(p.records[past.RecordKey].Status, p.annotatedStatus(past.RecordKey))
		}
		p.records[past.RecordKey] = past.Record
	}
	for key, record := range p.records {
		if key.Type.InZone() && !wanted[key] && cmp.Or(zoneID, record.ZoneID) == record.ZoneID {
			p.remove(key)
		}
	}
}

// restoreZones brings back, without permissions, the removed zones that objects return to.
func (p *plan) restoreZones(zones []store.PastRecord) error {
	missing := map[string]bool{}
	for key, record := range p.records {
		if key.Type.InZone() && !p.exists(zoneKey(record.ZoneID)) {
			missing[record.ZoneID] = true
		}
	}
	for _, zone := range zones {
		if missing[zone.ID] {
			p.records[zone.RecordKey], p.zones[zone.ID] = zone.Record, store.ZoneOrigin{Environment: zone.Environment}
			p.report.note("%s comes back without permissions", label(zone.Record))
			delete(missing, zone.ID)
		}
	}
	for id := range missing {
		return fmt.Errorf("the zone with the id %q is gone, and so is its history", id)
	}
	return nil
}

// RemoveZone deletes a zone, given its name or id, with its objects and permissions. Its history stays.
func RemoveZone(ctx context.Context, writer *store.Writer, zone string, options Options) (*Report, error) {
	return newJob("zone remove", options).run(ctx, writer, func(tx *store.Import, p *plan) error {
		chosen, err := tx.FindZone(ctx, zone, false)
		if err == nil {
			p.restoreObjects(nil, chosen.ID)
			p.remove(zoneKey(chosen.ID))
		}
		return err
	})
}
