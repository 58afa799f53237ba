package catalog

import "slices"

// Type is one of QIE's object types.
type Type string

// The object types.
const (
	Zone              Type = "zone"
	Channel           Type = "channel"
	PublishedMapping  Type = "published_mapping"
	PublishedFunction Type = "published_function"
	SystemVariable    Type = "system_variable"
	WSConnection      Type = "ws_connection"
	DBConnection      Type = "db_connection"
	DICOMConnection   Type = "dicom_connection"
	HTMLForm          Type = "html_form"
	SSLCertificate    Type = "ssl_certificate"
	SSLPrivateKey     Type = "ssl_private_key"
	Package           Type = "package"
	User              Type = "user"
	Role              Type = "role"
	SystemConfig      Type = "system_config"
)

// LiveConfigID is the id of the one system_config object.
const LiveConfigID = "live"

var (
	// UsableTypes are the types whose objects can be used by others.
	UsableTypes = []Type{
		Channel, PublishedMapping, PublishedFunction, SystemVariable, WSConnection,
		DBConnection, DICOMConnection, HTMLForm, SSLCertificate, SSLPrivateKey,
	}
	// ConnectionTypes are the types that stand for another system.
	ConnectionTypes = []Type{WSConnection, DBConnection, DICOMConnection}
	// SharedCodeTypes are the types of code that channels run.
	SharedCodeTypes = []Type{PublishedMapping, PublishedFunction}
	// InZoneTypes are the types whose objects live in a zone.
	InZoneTypes = slices.Concat(UsableTypes, []Type{Package})
	// ZoneTypes are those and the zone itself.
	ZoneTypes = slices.Concat([]Type{Zone}, InZoneTypes)
	// Types lists every type, in the order in which results that span types come.
	Types = slices.Concat(ZoneTypes, []Type{User, Role, SystemConfig})
)

// InZone reports whether objects of the type live in a zone.
func (t Type) InZone() bool {
	return t != Zone && t != User && t != Role && t != SystemConfig
}

// Valid reports whether t is one of Types.
func (t Type) Valid() bool { return slices.Contains(Types, t) }
