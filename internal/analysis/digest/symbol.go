package digest

import (
	"strconv"

	"github.com/cespare/xxhash/v2"

	"qie-mcp/internal/catalog"
)

// Kind is a way in which a name or a trait can appear in an object.
type Kind uint8

// The kinds of Symbol.
const (
	// ByID is a reference field.
	ByID Kind = iota
	// ByName is a global of a script, a template tag, or a name passed to the script API.
	ByName
	// ByQueue is a send to a channel queue.
	ByQueue
	// AsProperty is a name after a dot, and OfThis one after "this.".
	AsProperty
	OfThis
	// InString is a whole string literal that is not passed to the script API.
	InString
	// InWords is a word of a text whose structure is unknown: a script that does not parse, the
	// strings of one that calls eval, an unclassified field.
	InWords
	// Dynamic is a name known only at run time. The symbol's Name is the script's zone.
	Dynamic

	// The other kinds say what the object is, not what it names.

	// SendsDynamically is a send to some object of the symbol's Type.
	SendsDynamically
	ListensOn
	ConnectsTo
	HasEncryptedHost
	HasUnknownKind
	SendsToQueue
	// The Name of these is a key of the shared cache.
	ReadsCache
	WritesCache
)

// Symbol is a name as it appears in one way. Type is empty where the text does not tell it.
type Symbol struct {
	Kind Kind
	Type catalog.Type
	Name string
}

// Key is the hash of a symbol. Keeping hashes keeps every literal of a site in a few megabytes.
type Key uint64

// Key returns the symbol's hash, which is the same in every process.
func (s Symbol) Key() Key {
	return Key(xxhash.Sum64(append(append(append(make([]byte, 0, 128), byte(s.Kind), byte(len(s.Type))), s.Type...), s.Name...)))
}

// Port is the symbol of those who listen on a port, or who connect to it.
func Port(direction string, port int) Symbol {
	if direction == Listen {
		return Symbol{Kind: ListensOn, Name: strconv.Itoa(port)}
	}
	return Symbol{Kind: ConnectsTo, Name: strconv.Itoa(port)}
}

// NoSlot stands for the slot of what follows from the object as a whole.
const NoSlot = -1

// Doubt says why a usage is only possible. A lower one says more.
type Doubt uint8

// The doubts.
const (
	Certain Doubt = iota
	PropertyName
	UndeclaredGlobal
	SyntaxError
	NameInString
	UnclassifiedField
	DynamicName
)

// String returns the doubt as results name it.
func (d Doubt) String() string {
	return [...]string{"", "propertyName", "undeclaredGlobal", "syntaxError", "nameInString", "unclassifiedField", "dynamicName"}[d]
}
