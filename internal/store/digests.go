package store

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

const digestTable = "qie_mcp.digest"

// Digests holds packed digests by their tags. Here they are only bytes.
type Digests map[string][]byte

// HasDigest reports whether a row's digest can be stored: that of an object in a zone, in one of our own
// tables, where each write of a row differs from every other. A standby does not get the digests.
func (s *Snapshot) HasDigest(row *Row) bool {
	return row.Type.InZone() && !s.Standby() && s.relations[objectTable(row.Type)].isPlainTable
}

// Identity differs between any two states of such an object, without its body being read.
func (r *Row) Identity() []string { return append(r.facts(), r.rowVersion(), r.keptBasis) }

// EachDigest lends use each one of some tags that is stored. A role that may not read them gets none,
// which `qie-mcp doctor` reports.
func (s *Store) EachDigest(ctx context.Context, tags []string, use func(tag string, packed []byte)) error {
	if s.digestsDenied.Load() {
		return nil
	}
	return s.read(ctx, func(ctx context.Context) error {
		var tag string
		var packed pgtype.DriverBytes
		rows, _ := s.pool.Query(ctx, "SELECT tag, packed FROM "+digestTable+" WHERE tag = ANY ($1::text[])", tags)
		_, err := pgx.ForEachRow(rows, []any{&tag, &packed}, func() error {
			use(tag, packed)
			return nil
		})
		if isFaultOfSetUp(err) {
			s.digestsDenied.Store(true)
			return nil
		}
		return err
	})
}

// DigestTags returns the tags of all stored digests.
func (s *Store) DigestTags(ctx context.Context) (map[string]bool, error) {
	var tag string
	tags := map[string]bool{}
	rows, _ := s.pool.Query(ctx, "SELECT tag FROM "+digestTable)
	_, err := pgx.ForEachRow(rows, []any{&tag}, func() error {
		tags[tag] = true
		return nil
	})
	return tags, err
}

// DeleteDigests deletes those with some tags.
func (s *Store) DeleteDigests(ctx context.Context, tags []string) error {
	_, err := s.pool.Exec(ctx, "DELETE FROM "+digestTable+" WHERE tag = ANY ($1::text[])", tags)
	return err
}

// PutDigests stores digests.
func (s *Store) PutDigests(ctx context.Context, digests Digests) error {
	tags := slices.Sorted(maps.Keys(digests)) // Two writers then wait for each other in one order.
	packed := make([][]byte, len(tags))
	for i, tag := range tags {
		packed[i] = digests[tag]
	}
	_, err := s.pool.Exec(ctx, "INSERT INTO "+digestTable+" SELECT * FROM unnest($1::text[], $2::bytea[]) ON CONFLICT DO NOTHING", tags, packed)
	return err
}
