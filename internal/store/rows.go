package store

import (
	"fmt"

	"github.com/jackc/pgx/v5"

	"qie-mcp/internal/catalog"
)

// scans are queries that go to the database in one round trip.
type scans struct{ pgx.Batch }

// add queues a scan of one relation, which calls visit with each row in targets.
func (s *scans) add(columns, relation, rest string, targets []any, visit func()) {
	s.Queue("SELECT " + columns + " FROM " + relation + " " + rest).Query(func(rows pgx.Rows) error {
		if err := eachRow(rows, targets, visit); err != nil {
			return fmt.Errorf("reading %s: %w", relation, err)
		}
		return nil
	})
}

// asText reads a column of any type, with null as empty.
func asText(column string) string { return "coalesce(" + column + "::text, '')" }

func asRFC3339(column string) string {
	return asText("to_char(" + column + ` AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')`)
}

// rowColumns selects the targets of a Row. A view has no xmin, and its rows are as new as its definition.
func rowColumns(t catalog.Type, from relation) string {
	zone, writer := "''", "xmin::text"
	if t.InZone() {
		zone = asText("zone_id")
	}
	if from.isView {
		writer = "'" + from.definition + "'"
	}
	return asText("id") + ", " + zone + ", " + asText("name") + ", " + asText("version") + ", " + writer
}

func (r *Row) targets() []any { return []any{&r.ID, &r.ZoneID, &r.Name, &r.Version, &r.writer} }

// addRows queues one scan of each relation of a type, which fill the builder.
func (s *scans) addRows(table *tableBuilder, from relation) {
	t := table.objectType
	row, own := Row{Type: t}, Access{}
	columns, targets := rowColumns(t, from)+", version IS NULL", row.targets()
	var lacksVersion bool
	targets = append(targets, &lacksVersion)

	lists := accessLists{}
	switch t {
	case catalog.Zone:
		s.addGrants(table, userGrantTable, "user_id", func(zoneID string) *[]Holder { return &lists.of(zoneID).Users })
		s.addGrants(table, roleGrantTable, "role_id", func(zoneID string) *[]Holder { return &lists.of(zoneID).Roles })
		s.addZoneOrigins(lists)
	case catalog.User:
		s.addMemberships(table, lists)
		columns, targets = columns+", enabled IS TRUE, "+asText("subject"), append(targets, &own.Enabled, &own.Subject)
		fallthrough
	case catalog.Role:
		columns, targets = columns+", administrator IS TRUE", append(targets, &own.Administrator)
	}
	complete := s.addAnnotationsAndRevisions(t)
	s.add(columns, objectTable(t), "", targets, func() {
		complete(&row)
		if hasAccess(t) {
			row.Access = lists.of(row.ID)
			row.Access.Administrator, row.Access.Enabled, row.Access.Subject = own.Administrator, own.Enabled, own.Subject
		}
		if lacksVersion {
			table.withhold(&row, "it has no version")
		} else {
			table.add(&row)
		}
	})
}

// accessLists collects the Access of each zone or user, by id.
type accessLists map[string]*Access

func (l accessLists) of(id string) *Access {
	if l[id] == nil {
		l[id] = &Access{}
	}
	return l[id]
}

func (s *scans) addGrants(zones *tableBuilder, relation, holderColumn string, holdersOf func(zoneID string) *[]Holder) {
	var grant struct{ zoneID, holderID string }
	var permission string
	places := map[struct{ zoneID, holderID string }]int{}
	s.add(asText("zone_id")+", "+asText(holderColumn)+` COLLATE "C", `+asText("permission")+` COLLATE "C"`,
		relation, "ORDER BY position, 2, 3", []any{&grant.zoneID, &grant.holderID, &permission}, func() {
			if grant.zoneID == "" || grant.holderID == "" || permission == "" {
				zones.unreadable = append(zones.unreadable, Unreadable{Relation: relation, ZoneID: grant.zoneID, Cause: "a column is null, so it grants nothing"})
				return
			}
			holders := holdersOf(grant.zoneID)
			if _, isListed := places[grant]; !isListed {
				places[grant], *holders = len(*holders), append(*holders, Holder{ID: grant.holderID})
			}
			holder := &(*holders)[places[grant]]
			holder.Permissions = append(holder.Permissions, permission)
		})
}

func (s *scans) addMemberships(users *tableBuilder, lists accessLists) {
	var userID, roleID string
	s.add(asText("user_id")+", "+asText("role_id")+` COLLATE "C"`, membershipTable, "ORDER BY position, 2", []any{&userID, &roleID}, func() {
		if userID == "" || roleID == "" {
			users.unreadable = append(users.unreadable, Unreadable{Relation: membershipTable, Cause: "a column is null, so it gives no role"})
			return
		}
		lists.of(userID).RoleIDs = append(lists.of(userID).RoleIDs, roleID)
	})
}

func (s *scans) addZoneOrigins(lists accessLists) {
	var zoneID, environment, date string
	s.add("zone_id, "+asRFC3339("imported_at"), zoneImportTable, "",
		[]any{&zoneID, &date}, func() { lists.of(zoneID).ImportedAt = date })
	s.add("zone_id, environment, "+asRFC3339("exported_at"), zoneOriginTable, "",
		[]any{&zoneID, &environment, &date}, func() { lists.of(zoneID).Environment, lists.of(zoneID).ExportedAt = environment, date })
}

// addAnnotationsAndRevisions queues the scans of what is kept beside the objects of a type, and returns the
// function that puts it on a row once they have run.
func (s *scans) addAnnotationsAndRevisions(t catalog.Type) (apply func(*Row)) {
	if !t.InZone() && t != catalog.Zone {
		return func(*Row) {}
	}
	type rowKey struct{ id, version string }
	annotations, bases := map[string]string{}, map[rowKey]string{}
	ofType := "WHERE type = '" + string(t) + "'"
	var key rowKey
	var text string
	s.add("id, (fields - 'status')::text", annotationTable, ofType+" AND fields - 'status' <> '{}'",
		[]any{&key.id, &text}, func() { annotations[key.id] = text })
	s.add("id, row_version, basis", keptRevisionTable, ofType,
		[]any{&key.id, &key.version, &text}, func() { bases[key] = text })
	return func(row *Row) {
		row.Annotation = annotations[row.ID]
		if len(bases) > 0 {
			row.keptBasis = bases[rowKey{row.ID, row.rowVersion()}]
		}
	}
}
