package importer

import (
	"cmp"
	"context"

	"qie-mcp/internal/analysis/compare"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact/mask"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
)

// Comparison is how two configurations differ, masked as a tool's result is.
type Comparison struct {
	Objects []DifferingObject
	// Identical counts the objects within zones that both have and that do not differ.
	Identical int
}

// DifferingObject is an object as it is later, or else was, with its differences.
type DifferingObject struct {
	store.RecordKey
	Name        string
	Zone        store.Named
	Differences []compare.Difference
}

// configuration is one side of a comparison.
type configuration struct {
	records     map[store.RecordKey]store.Record
	access      map[store.AccessList][]store.AccessEntry
	annotations map[store.RecordKey]string
	// targetOf gives the record that a reference leads to.
	targetOf      func(store.RecordKey) store.Record
	environmentOf func(zoneID string) string
}

func (p *plan) planned() *configuration {
	return &configuration{p.records, p.access, p.annotations, func(key store.RecordKey) store.Record { return p.records[key] }, p.environmentOf}
}

// asStored has references that have already followed the new ids.
func (p *plan) asStored() *configuration {
	return &configuration{p.stored.Records, p.stored.Access, p.stored.Annotations,
		func(key store.RecordKey) store.Record { return p.stored.Records[p.storedKey(key)] }, p.environmentOf}
}

func (c *configuration) zone(id string) store.Named {
	return store.Named{ID: id, Name: mask.Text(c.records[zoneKey(id)].Name).Text, Environment: c.environmentOf(id)}
}

// object is a record as a server would show it to someone who may see everything.
func (c *configuration) object(fields *catalog.Catalog, r store.Record) compare.Object {
	row := store.Row{Type: r.Type, ID: r.ID, ZoneID: r.ZoneID, Name: r.Name, Annotation: c.annotations[r.RecordKey]}
	if !r.Type.InZone() {
		row.Access = &store.Access{
			Administrator: r.Administrator, Enabled: r.Enabled.Bool, Subject: r.Subject,
			Users: c.holders(r.RecordKey, catalog.User), Roles: c.holders(r.RecordKey, catalog.Role),
		}
		for _, role := range row.Access.Roles {
			row.Access.RoleIDs = append(row.Access.RoleIDs, role.ID)
		}
	}
	// A file may refer to what it does not hold. Then the id is all there is to go by.
	targetName := func(t catalog.Type, id string) (string, bool) {
		return mask.Text(cmp.Or(c.targetOf(store.RecordKey{Type: t, ID: id}).Name, id)).Text, true
	}
	return compare.Object{
		Content: compare.Redact(fields, r.Type, row.Assemble([]byte(r.Body))),
		Access:  compare.Access{ShowsScripts: true, TargetName: targetName},
	}
}

func (c *configuration) holders(owner store.RecordKey, of catalog.Type) (holders []store.Holder) {
	positions := map[string]int{}
	for _, entry := range c.access[store.AccessList{Owner: owner, Of: of}] {
		if _, isListed := positions[entry.ID]; !isListed {
			positions[entry.ID], holders = len(holders), append(holders, store.Holder{ID: entry.ID})
		}
		holder := &holders[positions[entry.ID]]
		holder.Permissions = append(holder.Permissions, entry.Permission)
	}
	return holders
}

// comparer builds a Comparison.
type comparer struct {
	Comparison
	fields        *catalog.Catalog
	before, after *configuration
}

func (c *comparer) add(side *configuration, r *store.Record, differences ...compare.Difference) {
	object := DifferingObject{RecordKey: r.RecordKey, Name: mask.Text(r.Name).Text, Differences: differences}
	if r.Type.InZone() {
		object.Zone = side.zone(r.ZoneID)
	}
	switch {
	case len(differences) > 0:
		c.Objects = append(c.Objects, object)
	case r.Type.InZone():
		c.Identical++
	}
}

// compare takes an object's two records, of which one may be nil. sameZone says that it has not moved.
func (c *comparer) compare(before, after *store.Record, sameZone bool) {
	switch {
	case before == nil:
		c.add(c.after, after, compare.Difference{Change: compare.Added})
		return
	case after == nil:
		c.add(c.before, before, compare.Difference{Change: compare.Removed})
		return
	}
	var differences []compare.Difference
	if !sameZone {
		differences = append(differences, compare.Difference{
			Change: compare.Moved, Before: zoneValue(c.before.zone(before.ZoneID)), After: zoneValue(c.after.zone(after.ZoneID)),
		})
	}
	result := compare.Comparison{
		Catalog: c.fields, Type: after.Type, Before: c.before.object(c.fields, *before), After: c.after.object(c.fields, *after), IsOneObject: true,
	}.Run()
	c.add(c.after, after, append(differences, result.Differences...)...)
}

func zoneValue(zone store.Named) doc.Value {
	return compare.ZoneValue(zone.ID, zone.Name, zone.Environment)
}

// compareWithStored gives the differences of the objects that a report lists.
func (p *plan) compareWithStored(ctx context.Context, tx *store.Import) (*Comparison, error) {
	c := comparer{fields: p.options.Catalog, before: p.asStored(), after: p.planned()}
	for _, after := range p.report.Changed {
		before, after := p.stored.Records[p.storedKey(after.RecordKey)], *after
		var err error
		if before.Body, err = tx.Body(ctx, before.RecordKey); err != nil {
			return nil, err
		}
		after.Body = cmp.Or(after.Body, before.Body)
		if limit := p.options.comparedBytes; limit > 0 && max(len(before.Body), len(after.Body)) > limit {
			p.report.note("%s is over the limit of %d KiB, so its differences are not shown: `qie-mcp diff` has no such limit", label(after), limit>>10)
			c.add(c.after, &after, compare.Difference{Change: compare.Changed})
			continue
		}
		c.compare(&before, &after, before.ZoneID == after.ZoneID)
	}
	for _, after := range p.report.Added {
		c.compare(nil, after, true)
	}
	for _, before := range p.report.Removed {
		c.compare(before, nil, true)
	}
	c.Identical += p.report.unchangedInZones
	return &c.Comparison, nil
}

// Diff compares two exports or site files, with no database. Of the options, it takes Catalog and Encoding.
func Diff(ctx context.Context, before, after File, options Options) (*Comparison, error) {
	j := newJob("diff", options)
	sources, err := j.readSources(ctx, []File{before, after})
	if err != nil {
		return nil, err
	}
	c := comparer{fields: j.options.Catalog, before: sources[0].alone(), after: sources[1].alone()}
	earlier, earlierIdentities := c.before.listed()
	later, laterIdentities := c.after.listed()
	// Zones come first, so each is matched before its objects are.
	zoneIDs := map[string]string{}
	for _, pair := range compare.Match(earlierIdentities, laterIdentities) {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case pair.Before < 0:
			c.compare(nil, &later[pair.After], true)
		case pair.After < 0:
			c.compare(&earlier[pair.Before], nil, true)
		default:
			before, after := &earlier[pair.Before], &later[pair.After]
			if before.Type == catalog.Zone {
				zoneIDs[before.ID] = after.ID
			}
			c.compare(before, after, cmp.Or(zoneIDs[before.ZoneID], before.ZoneID) == after.ZoneID)
		}
	}
	return &c.Comparison, nil
}

// alone is the configuration of one file, unchecked: what it refers to may be in another.
func (s *source) alone() *configuration {
	p := newPlan(store.NewInventory(), s.options, s.report)
	for _, o := range s.objects {
		p.put(o)
	}
	finder := newObjectFinder(p)
	for _, a := range s.annotations {
		key, err := finder.find(a)
		if err != nil {
			key = store.RecordKey{Type: a.objectType, ID: cmp.Or(a.id, a.zone+"/"+a.name)}
			p.records[key] = store.Record{RecordKey: key, Name: cmp.Or(a.name, a.id), ZoneID: a.zone, Body: "{}"}
		}
		p.addToAnnotation(key, a.fields)
	}
	return p.planned()
}

func (c *configuration) listed() (records []store.Record, identities []compare.Identity) {
	for _, key := range sortedKeys(c.records) {
		record := c.records[key]
		records = append(records, record)
		// Files have no environments, so the second try can be by zone and name, before the name alone.
		identity := compare.Identity{Type: key.Type, Key: key.ID, ID: c.records[zoneKey(record.ZoneID)].Name + "\x00" + record.Name, Name: record.Name}
		identities = append(identities, identity)
	}
	return records, identities
}
