package store

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"

	"qie-mcp/internal/text/doc"
)

// RevisionFacts are all that an object's $revision depends on.
func (r *Row) RevisionFacts(body []byte) []string {
	return append(r.facts(), r.revisionBasis(body))
}

// facts are what can differ between two states of an object, but for its body.
func (r *Row) facts() []string {
	var access []byte
	if r.Access != nil {
		access = doc.NewObject(r.accessFields()...).Append([]byte(r.Access.Environment))
	}
	return []string{string(r.Type), r.ID, r.ZoneID, r.Name, string(access), r.Annotation}
}

// revisionBasis counts the body too, because a view may number its versions and so use one again.
func (r *Row) revisionBasis(body []byte) string {
	if r.keptBasis != "" {
		return r.keptBasis
	}
	sum := sha256.Sum256(body)
	return r.Version + "/" + hex.EncodeToString(sum[:])
}

// rowVersion tells one write of a row from another. rowVersionSQL is the same in a table's own terms.
func (r *Row) rowVersion() string { return r.Version + "/" + r.writer }

const rowVersionSQL = "version::text || '/' || xmin::text"

// fingerprint tells whether a row may have changed since history last saw it.
func (r *Row) fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q", r.facts(), r.rowVersion()))
	return base64.RawStdEncoding.EncodeToString(sum[:15])
}
