package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"qie-mcp/internal/catalog"
)

// ZonePermissions are the permissions that a zone can give.
var ZonePermissions = []string{"view", "edit", "manage_errors"}

// findOwnerAndListed finds the two sides of an entry that is about to be written to the list's table.
func (w *Writer) findOwnerAndListed(ctx context.Context, table accessTable, ownerNameOrID, listedNameOrID string) (owner, listed Named, err error) {
	if err = w.refuseViews(ctx, strings.TrimPrefix(table.name, "qie.")); err != nil {
		return owner, listed, err
	}
	if listed, err = w.find(ctx, table.of, listedNameOrID); err == nil {
		owner, err = w.find(ctx, table.owner, ownerNameOrID)
	}
	return owner, listed, err
}

// addEntryTo adds a permission or membership, lets files list it again, and reports whether it is new.
func (w *Writer) addEntryTo(ctx context.Context, command string, table accessTable, ownerNameOrID, listedNameOrID, permission string) (bool, error) {
	owner, listed, err := w.findOwnerAndListed(ctx, table, ownerNameOrID, listedNameOrID)
	if err != nil {
		return false, err
	}
	return w.journaled(ctx, command, []catalog.Type{table.owner}, func() (string, error) {
		_, err := w.conn.Exec(ctx, `DELETE FROM qie_mcp.revocation
			WHERE (owner_type, owner_id, listed_type, listed_id) = ($1, $2, $3, $4) AND (permission = $5 OR NOT was_held)`,
			table.owner, owner.ID, table.of, listed.ID, permission)
		if err != nil {
			return "", err
		}
		var args parameters
		key := table.key(owner.ID, AccessEntry{listed.ID, permission})
		columns, values := args.add(key)
		tag, err := w.conn.Exec(ctx, "INSERT INTO "+table.name+" ("+columns+", position) SELECT "+values+
			", coalesce(max(position) + 1, 0) FROM "+table.name+" WHERE "+key[0].column+" = $1 ON CONFLICT DO NOTHING", args...)
		if tag.RowsAffected() == 0 {
			return "", err
		}
		return DescribeEntry(table.owner, quoted(table.owner, owner), quoted(table.of, listed), "gains", permission), nil
	})
}

// removeEntriesFrom removes all that a list gives one user or role, bars files from giving it back, and
// returns the permissions that went. A membership counts as one that is empty.
func (w *Writer) removeEntriesFrom(ctx context.Context, command string, table accessTable, owner, listed Named) (removed []string, err error) {
	_, err = w.journaled(ctx, command, []catalog.Type{table.owner}, func() (string, error) {
		err := w.conn.QueryRow(ctx, fmt.Sprintf("WITH removed AS (DELETE FROM %s WHERE %s_id = $1 AND %s_id = $2 RETURNING %s) SELECT ARRAY(TABLE removed ORDER BY 1)",
			table.name, table.owner, table.of, table.permissionColumn()), owner.ID, listed.ID).Scan(&removed)
		if err != nil || len(removed) == 0 {
			return "", err
		}
		barred := removed
		if table.owner == catalog.Zone {
			barred = ZonePermissions
		}
		_, err = w.conn.Exec(ctx, `INSERT INTO qie_mcp.revocation SELECT $1, $2, $3, $4, barred, barred = ANY ($6) FROM unnest($5::text[]) barred
			ON CONFLICT ON CONSTRAINT revocation_pkey DO UPDATE SET was_held = revocation.was_held OR excluded.was_held`,
			table.owner, owner.ID, table.of, listed.ID, barred, removed)
		return DescribeEntry(table.owner, quoted(table.owner, owner), quoted(table.of, listed), "loses", strings.Join(removed, ", ")), err
	})
	return removed, err
}

func quoted(t catalog.Type, object Named) string { return fmt.Sprintf(`%s "%s"`, t, object) }

// DescribeEntry words a change to a zone's permissions or, if the owner is a user, to their roles.
func DescribeEntry(ownerType catalog.Type, owner, listed, verb, permission string) string {
	if ownerType == catalog.User {
		return fmt.Sprintf("%s %s the %s", owner, verb, listed)
	}
	return fmt.Sprintf("%s %s %s in %s", listed, verb, permission, owner)
}

// Grant gives a user or role a permission in a zone, and reports whether it is new.
func (w *Writer) Grant(ctx context.Context, holder catalog.Type, holderNameOrID, zoneNameOrID, permission string) (bool, error) {
	if !slices.Contains(ZonePermissions, permission) {
		return false, fmt.Errorf("%q is not a permission: use one of %s", permission, strings.Join(ZonePermissions, ", "))
	}
	return w.addEntryTo(ctx, "grant", accessTableOf(catalog.Zone, holder), zoneNameOrID, holderNameOrID, permission)
}

// Revocation is what Revoke removed, and the facts that it left. What they allow is for the policy to say.
type Revocation struct {
	Removed []string
	// Administrator is the user's or role's own flag.
	Administrator bool
	// GrantedRoles are the user's roles that hold a permission in the zone.
	GrantedRoles       []string
	AdministratorRoles []string
}

// Revoke removes all of a user's or role's own permissions in a zone. No file gives them back, until Grant.
func (w *Writer) Revoke(ctx context.Context, holder catalog.Type, holderNameOrID, zoneNameOrID string) (r Revocation, err error) {
	table := accessTableOf(catalog.Zone, holder)
	zone, listed, err := w.findOwnerAndListed(ctx, table, zoneNameOrID, holderNameOrID)
	if err != nil {
		return r, err
	}
	if r.Removed, err = w.removeEntriesFrom(ctx, "revoke", table, zone, listed); err != nil {
		return r, err
	}
	err = w.conn.QueryRow(ctx, `
		WITH held AS (SELECT r.* FROM qie.role r JOIN qie.membership m ON m.role_id = r.id WHERE m.user_id::text = $2 AND $3)
		SELECT EXISTS (SELECT FROM `+tableOf(holder)+` WHERE id::text = $2 AND administrator),
			ARRAY(SELECT name::text FROM held WHERE id IN (SELECT role_id FROM qie.role_grant WHERE zone_id::text = $1) ORDER BY 1),
			ARRAY(SELECT name::text FROM held WHERE administrator ORDER BY 1)`,
		zone.ID, listed.ID, holder == catalog.User).Scan(&r.Administrator, &r.GrantedRoles, &r.AdministratorRoles)
	return r, err
}

// Join gives a user a role, and reports whether that is new.
func (w *Writer) Join(ctx context.Context, roleNameOrID, userNameOrID string) (bool, error) {
	return w.addEntryTo(ctx, "role join", accessTableOf(catalog.User, catalog.Role), userNameOrID, roleNameOrID, "")
}

// Leave takes a role from a user, and reports whether they had it. No file gives it back, until Join.
func (w *Writer) Leave(ctx context.Context, roleNameOrID, userNameOrID string) (bool, error) {
	table := accessTableOf(catalog.User, catalog.Role)
	user, role, err := w.findOwnerAndListed(ctx, table, userNameOrID, roleNameOrID)
	if err != nil {
		return false, err
	}
	removed, err := w.removeEntriesFrom(ctx, "role leave", table, user, role)
	return len(removed) > 0, err
}
