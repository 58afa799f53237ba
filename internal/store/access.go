package store

import (
	"slices"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/doc"
)

// Access holds the facts of a zone, user or role that are kept in columns and rows of their own.
type Access struct {
	// Administrator is a user's or a role's.
	Administrator bool

	// Enabled, Subject and RoleIDs are a user's.
	Enabled bool
	Subject string
	RoleIDs []string

	// Users and Roles hold permissions in a zone.
	Users, Roles []Holder
	// ImportedAt is when a zone was last imported, in RFC 3339, or empty.
	ImportedAt string
	// Environment is a zone's, and empty for the default one. ExportedAt is the date of its export, like ImportedAt.
	Environment, ExportedAt string
}

// Holder is a user or role with permissions in a zone.
type Holder struct {
	ID          string
	Permissions []string
}

func hasAccess(t catalog.Type) bool {
	return t == catalog.Zone || t == catalog.User || t == catalog.Role
}

func (a *Access) equal(b *Access) bool {
	if a == nil || b == nil {
		return a == b
	}
	sameHolder := func(x, y Holder) bool { return x.ID == y.ID && slices.Equal(x.Permissions, y.Permissions) }
	return a.Administrator == b.Administrator && a.Enabled == b.Enabled && a.Subject == b.Subject &&
		a.ImportedAt == b.ImportedAt && a.Environment == b.Environment && a.ExportedAt == b.ExportedAt &&
		slices.Equal(a.RoleIDs, b.RoleIDs) &&
		slices.EqualFunc(a.Users, b.Users, sameHolder) && slices.EqualFunc(a.Roles, b.Roles, sameHolder)
}

// setAccess puts the row's Access into its object, but for the dates of a zone.
func (r *Row) setAccess(object *doc.Value) {
	if r.Access == nil {
		return
	}
	for _, field := range r.accessFields() {
		object.Set(field.Name, field.Value)
	}
	if r.Type == catalog.Zone {
		setOrDelete(object, "environment", r.Access.Environment)
	}
}

func (r *Row) accessFields() []doc.Field {
	var fields doc.Value
	switch r.Type {
	case catalog.Zone:
		fields.Set("roles", listOf(r.Access.Roles, Holder.value))
		fields.Set("users", listOf(r.Access.Users, Holder.value))
	case catalog.User:
		fields.Set("roles", listOf(r.Access.RoleIDs, reference))
		fields.Set("enabled", doc.NewBool(r.Access.Enabled))
		if r.Access.Subject != "" {
			fields.Set("subject", doc.NewString(r.Access.Subject))
		}
		fallthrough
	case catalog.Role:
		fields.Set("administrator", doc.NewBool(r.Access.Administrator))
	}
	return fields.Fields
}

func (h Holder) value() doc.Value {
	holder := reference(h.ID)
	holder.Set("permissions", listOf(h.Permissions, doc.NewString))
	return holder
}

func reference(id string) doc.Value {
	return doc.NewObject(doc.Field{Name: "id", Value: doc.NewString(id)})
}

func listOf[T any](items []T, value func(T) doc.Value) doc.Value {
	values := make([]doc.Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return doc.NewList(values...)
}
