package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"qie-mcp/internal/catalog"
)

// AccessList names one list of users or roles: a zone's users, a zone's roles, or a user's roles.
type AccessList struct {
	Owner RecordKey
	Of    catalog.Type
}

// AccessEntry is one row of an AccessList. A membership has no permission.
type AccessEntry struct {
	ID, Permission string
}

// accessTable says where the lists of one kind are kept.
type accessTable struct {
	owner, of catalog.Type
	name      string
}

var accessTables = []accessTable{
	{catalog.Zone, catalog.User, userGrantTable},
	{catalog.Zone, catalog.Role, roleGrantTable},
	{catalog.User, catalog.Role, membershipTable},
}

func accessTableOf(owner, of catalog.Type) accessTable {
	return accessTables[slices.IndexFunc(accessTables, func(t accessTable) bool { return t.owner == owner && t.of == of })]
}

func (t accessTable) permissionColumn() string {
	if t.owner == catalog.Zone {
		return "permission"
	}
	return "''::text"
}

// key gives the columns that identify an entry's row, the owner's first.
func (t accessTable) key(ownerID string, entry AccessEntry) []cell {
	cells := []cell{{string(t.owner) + "_id", ownerID}, {string(t.of) + "_id", entry.ID}}
	if t.owner == catalog.Zone {
		cells = append(cells, cell{"permission", entry.Permission})
	}
	return cells
}

// ListedEntry is one entry of one list.
type ListedEntry struct {
	List AccessList
	AccessEntry
}

// ZoneOrigin says where a zone came from.
type ZoneOrigin struct {
	Environment string
	// ExportedAt is zero if no export's date is known.
	ExportedAt time.Time
}

// Inventory is the stored configuration without the objects' bodies.
type Inventory struct {
	Records map[RecordKey]Record
	Access  map[AccessList][]AccessEntry
	// Revoked holds the entries that no file may give.
	Revoked map[ListedEntry]bool
	// Origins are by the zone's id.
	Origins map[string]ZoneOrigin
	// ExportDates has the date of the export that each object came from, if it did.
	ExportDates map[RecordKey]time.Time
	// Annotations are JSON objects. That of a deleted object waits for its return.
	Annotations map[RecordKey]string
	// NewIDs covers the ids that existing objects once had.
	NewIDs NewIDs
}

// NewInventory is that of an empty database.
func NewInventory() Inventory {
	return Inventory{
		map[RecordKey]Record{}, map[AccessList][]AccessEntry{}, map[ListedEntry]bool{},
		map[string]ZoneOrigin{}, map[RecordKey]time.Time{}, map[RecordKey]string{}, NewIDs{},
	}
}

// CountObjects returns how many objects there were at the last snapshot.
func (w *Writer) CountObjects(ctx context.Context) (count int, err error) {
	err = w.conn.QueryRow(ctx, "SELECT count(*) FROM qie_mcp.tracked").Scan(&count)
	return count, err
}

// Inventory reads what is stored. It locks nothing.
func (im *Import) Inventory(ctx context.Context) (Inventory, error) {
	inventory := NewInventory()
	var batch scans
	for _, table := range accessTables {
		batch.addAccess(table, inventory.Access)
	}
	// Users and roles come first, with the access lists: a revocation after this point is not undone.
	for _, objectType := range slices.Backward(catalog.Types) {
		batch.addRecords(objectType, inventory.Records)
	}
	batch.addOwnTables(inventory)
	return inventory, im.conn.SendBatch(ctx, &batch.Batch).Close()
}

// addOwnTables comes after the access lists, so that an entry revoked in between is known to be.
func (s *scans) addOwnTables(into Inventory) {
	var (
		key     RecordKey
		revoked ListedEntry
		text    string
		date    sql.NullTime
	)
	s.add("owner_type, owner_id, listed_type, listed_id, permission", "qie_mcp.revocation", "",
		[]any{&revoked.List.Owner.Type, &revoked.List.Owner.ID, &revoked.List.Of, &revoked.ID, &revoked.Permission}, func() { into.Revoked[revoked] = true })
	s.add("zone_id, environment, exported_at", zoneOriginTable, "JOIN qie.zone ON id = zone_id",
		[]any{&key.ID, &text, &date}, func() { into.Origins[key.ID] = ZoneOrigin{text, date.Time.UTC()} })
	s.add("type, id, exported_at", "qie_mcp.tracked", "WHERE exported_at IS NOT NULL",
		[]any{&key.Type, &key.ID, &date}, func() { into.ExportDates[key] = date.Time.UTC() })
	s.add("type, id, fields::text", annotationTable, "", []any{&key.Type, &key.ID, &text}, func() { into.Annotations[key] = text })
	s.add("f.type, f.id, t.id", "qie_mcp.former_id", "f JOIN qie_mcp.tracked t USING (lineage) WHERE f.id <> t.id",
		[]any{&key.Type, &key.ID, &text}, func() { into.NewIDs[key] = text })
}

func (s *scans) addRecords(objectType catalog.Type, into map[RecordKey]Record) {
	record := Record{RecordKey: RecordKey{Type: objectType}}
	columns, targets := "id, name", []any{&record.ID, &record.Name}
	read := func(column string, target any) {
		columns, targets = columns+", "+column, append(targets, target)
	}
	if objectType.InZone() {
		read("zone_id", &record.ZoneID)
	}
	switch objectType {
	case catalog.Channel:
		read("body->'enabled' = 'true'", &record.Enabled)
		read("jsonb_typeof(body->'nodes'->0) IS NOT NULL", &record.HasNodes)
		read("coalesce((SELECT status FROM qie.channel_status WHERE channel_id = id), '"+UnknownStatus+"')", &record.Status)
	case catalog.User:
		read("enabled", &record.Enabled)
		read("administrator", &record.Administrator)
		read("coalesce(subject, '')", &record.Subject)
	case catalog.Role:
		read("administrator", &record.Administrator)
	case catalog.SystemConfig:
		read("body->>'mcpReturnMessageContent' IS NOT DISTINCT FROM 'true'", &record.ReturnsContent)
	}
	s.add(columns, objectTable(objectType), "", targets, func() { into[record.RecordKey] = record })
}

func (s *scans) addAccess(table accessTable, into map[AccessList][]AccessEntry) {
	list, entry := AccessList{RecordKey{Type: table.owner}, table.of}, AccessEntry{}
	s.add(fmt.Sprintf("%s_id, %s_id, %s", table.owner, table.of, table.permissionColumn()), table.name, "ORDER BY position, 2, 3",
		[]any{&list.Owner.ID, &entry.ID, &entry.Permission}, func() { into[list] = append(into[list], entry) })
}

// SameBodies reports which of the records are stored with an equal body, whatever the order of its fields.
func (im *Import) SameBodies(ctx context.Context, records []Record, progress func(done, total int)) (map[RecordKey]bool, error) {
	same := make(map[RecordKey]bool, len(records))
	batch := im.newBatch(ctx, len(records), progress)
	for _, record := range records {
		batch.Queue("SELECT EXISTS (SELECT FROM "+tableOf(record.Type)+" WHERE id = $1 AND body = $2::jsonb)",
			record.ID, record.Body).QueryRow(func(row pgx.Row) error {
			var equal bool
			err := row.Scan(&equal)
			same[record.RecordKey] = equal
			return err
		})
		batch.done++
	}
	return same, batch.flush()
}
