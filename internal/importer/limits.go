package importer

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"runtime/metrics"

	"qie-mcp/internal/text/doc"
)

// Limits on input, which docs/importing.md states. Together they keep an import within 100 MB plus
// ten times its files' unpacked size, whatever their shape.
const (
	// MaxFileBytes bounds a file, and the XML unpacked from a ZIP. A site of 5,000 channels takes about 100 MB.
	MaxFileBytes = 256 << 20
	// maxDepth bounds nesting. Real objects nest about 8 deep.
	maxDepth = 32
	// maxValues bounds the one object that is a tree at any time. The largest real channel has under 1,000.
	maxValues = 100_000
	// maxAliasBytes bounds the time that the aliases of one YAML file take to expand.
	maxAliasBytes = 64 << 20

	// An object or a permission takes about as much memory as bytesPerEntry bytes of file allow.
	baseObjects, basePermissions, bytesPerEntry = 30_000, 100_000, 250
	// Aliases, escapes and links can make an object larger than what was written.
	baseStoredBytes, storedPerByte = 8 << 20, 2
	// Masking and comparing an object for a dry run can take 130 times its size.
	baseComparedBytes, bytesPerCompared = 384 << 10, 20
	// The YAML library builds a whole file's tree, at about 170 bytes a value.
	baseYAMLTreeBytes, yamlTreePerByte = 40 << 20, 6
)

var (
	errTooLarge      = fmt.Errorf("is larger than the limit of %d MiB", MaxFileBytes>>20)
	errTooDeep       = fmt.Errorf("nests deeper than the limit of %d levels", maxDepth)
	errTooManyValues = fmt.Errorf("holds more than the limit of %d values, elements and attributes", maxValues)
	errYAMLTooDense  = fmt.Errorf("the YAML holds more values than fit the limit of %d MiB plus %d times its size in memory: "+
		"split it, or write it as JSON, which is read one object at a time", baseYAMLTreeBytes>>20, yamlTreePerByte)
)

// MemoryTarget is the heap that importing the files beside some stored objects should be held to, with
// debug.SetMemoryLimit. The limits bound what is live, and the collector would otherwise let garbage double it.
func MemoryTarget(files []File, stored int) int64 {
	const bytesPerStored = 1500 // An import lists them all, and with no room for that the collector never rests.
	return 52<<20 + 8*int64(unpackedSize(files)) + bytesPerStored*int64(stored)
}

// allowance is how much more the files of one import may add to what it keeps.
type allowance struct {
	objects, permissions, storedBytes int
}

func newAllowance(files []File) *allowance {
	size := unpackedSize(files)
	return &allowance{baseObjects + size/bytesPerEntry, basePermissions + size/bytesPerEntry, baseStoredBytes + size*storedPerByte}
}

func (a *allowance) takeObject(permissions int) error {
	const tooMany = "the files hold more than the limit of %d %s plus one for every %d bytes: import them in parts"
	if a.objects--; a.objects < 0 {
		return fmt.Errorf(tooMany, baseObjects, "objects", bytesPerEntry)
	}
	if a.permissions -= permissions; a.permissions < 0 {
		return fmt.Errorf(tooMany, basePermissions, "permissions and memberships", bytesPerEntry)
	}
	return nil
}

// encode returns a body as JSON, if there is room for it.
func (a *allowance) encode(body doc.Value) (string, error) {
	size := encodedSize(body)
	if a.storedBytes -= size; a.storedBytes < 0 {
		return "", fmt.Errorf("with aliases, links and escapes written out, the objects pass the limit of %d MiB plus %d times the files' size",
			baseStoredBytes>>20, storedPerByte)
	}
	return string(body.Append(make([]byte, 0, size))), nil
}

// encodedSize is at least the length of a value's JSON, and close to it.
func encodedSize(value doc.Value) int {
	size := quotedSize(value.Text) + len(",")
	for _, item := range value.Items {
		size += encodedSize(item)
	}
	for _, field := range value.Fields {
		size += quotedSize(field.Name) + len(":") + encodedSize(field.Value)
	}
	return size
}

func quotedSize(text string) int {
	size := len(text) + len(`""`)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '\n' || c == '\r' || c == '\t':
			size += len(`\n`) - 1
		case c < ' ':
			size += len(`\u001c`) - 1
		}
	}
	return size
}

// treeGuard ends the YAML library's input once its tree has outgrown the limit. The library has no
// limit of its own and shows nothing until it is done, so the heap is what can be watched.
type treeGuard struct {
	text             io.Reader
	sinceCheck       int
	baseline, growth int64
	tripped          bool
}

// checkEvery bytes of YAML make a tree of at most 6 MB.
const checkEvery = 32 << 10

func newTreeGuard(text []byte) *treeGuard {
	return &treeGuard{text: bytes.NewReader(text), growth: baseYAMLTreeBytes + yamlTreePerByte*int64(len(text))}
}

func (g *treeGuard) Read(into []byte) (int, error) {
	if g.sinceCheck >= checkEvery {
		g.sinceCheck = 0
		if g.baseline == 0 {
			g.baseline = liveHeap()
		}
		// The margin spares a tree just under the limit a collection at every check.
		if g.tripped = heapInUse()-g.baseline > g.growth+g.growth/8 && liveHeap()-g.baseline > g.growth; g.tripped {
			return 0, errYAMLTooDense
		}
	}
	n, err := g.text.Read(into)
	g.sinceCheck += n
	return n, err
}

func heapInUse() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func liveHeap() int64 {
	runtime.GC()
	return heapInUse()
}
