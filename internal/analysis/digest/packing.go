package digest

import (
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/redact/pack"
)

// Pack returns the digest as bytes, for Unpack of the same build and catalog.
func (d *Digest) Pack() []byte { return pack.Write(func(c *pack.Codec) { d.pack(c, nil) }) }

// Unpack returns the digest that was packed.
func Unpack(types *catalog.Catalog, t catalog.Type, packed []byte) (*Digest, error) {
	d := new(Digest)
	return d, pack.Read(packed, func(c *pack.Codec) { d.pack(c, types.Shape(string(t))) })
}

// pack lists every field of a digest. A test fails if one is missing.
func (d *Digest) pack(c *pack.Codec, shape *catalog.Shape) {
	d.Object.Pack(c, shape)
	pack.String(c, &d.Revision)
	pack.Bool(c, &d.IsStub)
	pack.List(c, &d.Definitions, func(c *pack.Codec, definition *Definition) {
		pack.Hash(c, &definition.Key)
		pack.String(c, &definition.name)
		pack.Int(c, &definition.Slot)
		pack.Int(c, &definition.Kind)
		pack.Bool(c, &definition.IsAlias)
		pack.Bool(c, &definition.isUndeclared)
	})
	pack.List(c, &d.mentions, func(c *pack.Codec, mention *Mention) {
		pack.Hash(c, &mention.Key)
		packLine(c, &mention.Slot, &mention.Line)
	})
	pack.List(c, &d.Needs, func(c *pack.Codec, need *Need) {
		pack.Int(c, &need.Kind)
		pack.String(c, &need.Type)
		pack.String(c, &need.Name)
		packLine(c, &need.Slot, &need.Line)
		pack.Bool(c, &need.Sends)
	})
	pack.List(c, &d.Literals, func(c *pack.Codec, literal *Literal) {
		literal.pack(c)
		packLine(c, &literal.Slot, &literal.Line)
	})
	pack.List(c, &d.CredentialParameters, func(c *pack.Codec, parameter *Parameter) {
		parameter.pack(c)
		pack.Int(c, &parameter.Slot)
	})
	pack.List(c, &d.Flaws, func(c *pack.Codec, flaw *Flaw) {
		packLine(c, &flaw.Slot, &flaw.Line)
		pack.String(c, &flaw.SyntaxError)
	})
	pack.List(c, &d.Openings, func(c *pack.Codec, opening *Opening) {
		opening.pack(c)
		packLine(c, &opening.Slot, &opening.Line)
		pack.Bool(c, &opening.IsGuess)
		pack.Bool(c, &opening.IsDynamic)
	})
	pack.List(c, &d.CacheUses, func(c *pack.Codec, use *CacheUse) {
		pack.String(c, &use.Key)
		pack.Int(c, &use.Slot)
		pack.Bool(c, &use.Writes)
		pack.Bool(c, &use.IsPartial)
	})
	for _, numbers := range []*[]int32{&d.FieldPickers, &d.accesses.reads, &d.accesses.writes, &d.accesses.templates} {
		pack.List(c, numbers, pack.Int)
	}
	pack.Map(c, &d.Inactive)
	pack.Map(c, &d.unclassified)
	d.facts.pack(c)
}

func (f *Facts) pack(c *pack.Codec) {
	pack.Int(c, &f.Enabled)
	pack.List(c, &f.Endpoints, func(c *pack.Codec, endpoint *Endpoint) {
		packLocation(c, &endpoint.Location)
		endpoint.pack(c)
		pack.Optional(c, &endpoint.Via, redact.PackHole)
		pack.Optional(c, &endpoint.Certificate, redact.PackHole)
	})
	pack.List(c, &f.UnknownKinds, pack.String)
	pack.List(c, &f.UnknownDestinations, func(c *pack.Codec, destination *UnknownDestination) {
		pack.String(c, &destination.Path)
		pack.String(c, &destination.Kind)
	})
	pack.Bool(c, &f.HostEncrypted)
	expiry, _ := f.NotAfter.MarshalBinary() // A time in UTC always packs.
	if expiry = c.Bytes(expiry); c.IsReading {
		_ = f.NotAfter.UnmarshalBinary(expiry)
	}
	pack.List(c, &f.Unreachable, packLocation)
	pack.Bool(c, &f.HasInput)
}

func (a *Address) pack(c *pack.Codec) {
	for _, text := range []*string{&a.Direction, &a.Protocol, &a.Host, &a.AETitle, &a.FilePath} {
		pack.String(c, text)
	}
	pack.Int(c, &a.Port)
	pack.Int(c, &a.TLS)
}

func (a *Argument) pack(c *pack.Codec) {
	pack.Hash(c, &a.Function)
	pack.Int(c, &a.Position)
}

func packLocation(c *pack.Codec, l *Location) {
	pack.String(c, &l.Path)
	pack.String(c, &l.Place)
}

func packLine[T int | int32](c *pack.Codec, slot, line *T) {
	pack.Int(c, slot)
	pack.Int(c, line)
}
