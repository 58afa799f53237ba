package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
)

// supersededExports lists, in order, the dated exports that a later one of the same zone follows.
func supersededExports(sources []*source) (earlier []*source) {
	latest := map[string]time.Time{}
	for _, s := range slices.Backward(sources) {
		if zones := s.zoneIDs(); !s.exportedAt.IsZero() {
			if slices.ContainsFunc(zones, func(id string) bool { return latest[id].After(s.exportedAt) }) {
				earlier = append(earlier, s)
			}
			for _, id := range zones {
				latest[id] = slices.MaxFunc([]time.Time{latest[id], s.exportedAt}, time.Time.Compare)
			}
		}
	}
	slices.Reverse(earlier)
	return earlier
}

func (s *source) zoneIDs() (ids []string) {
	for _, o := range s.objects {
		if o.Type == catalog.Zone {
			ids = append(ids, o.ID)
		}
	}
	return ids
}

var errAlreadyPassed = errors.New("a zone already has an export as late as this")

// findChangesAfterSteps lets a folder of exports become a history in one command. The files are judged
// and reported as a whole, and then the earlier exports are written one by one on the way there.
func (j *job) findChangesAfterSteps(ctx context.Context, tx *store.Import, loadAll preparation) (changes store.Changes, err error) {
	if err := tx.Rehearse(ctx, func(tx *store.Import) error {
		_, err := j.findChanges(ctx, tx, loadAll)
		return err
	}); err != nil {
		return changes, err
	}
	forced := j.options
	forced.Force, forced.Compare = true, false
	zonesBegin, err := writeSteps(ctx, tx, forced, j.steps)
	if err != nil {
		return changes, err
	}
	changes, err = newJob("", forced).findChanges(ctx, tx, loadAll)
	timeOf := changes.TimeOf
	changes.TimeOf = func(key store.RecordKey) time.Time { return cmp.Or(zonesBegin[key], timeOf(key)) }
	return changes, err
}

// writeSteps returns the date of each zone that the exports add, since zones are recorded only at the end.
func writeSteps(ctx context.Context, tx *store.Import, options Options, exports []*source) (map[store.RecordKey]time.Time, error) {
	options.Prune = false
	zonesBegin := map[store.RecordKey]time.Time{}
	for _, s := range exports {
		changes, err := newJob("", options).findChanges(ctx, tx, func(_ *store.Import, p *plan) error {
			for _, id := range s.zoneIDs() {
				if !s.exportedAt.After(p.stored.Origins[id].ExportedAt) {
					return errAlreadyPassed
				}
				if !p.exists(zoneKey(id)) {
					zonesBegin[zoneKey(id)] = s.exportedAt
				}
			}
			return p.load([]*source{s})
		})
		if err == nil {
			err = tx.Step(ctx, changes, options.progress("Writing"))
		}
		if err != nil && !errors.Is(err, errAlreadyPassed) {
			return nil, err
		}
	}
	return zonesBegin, nil
}
