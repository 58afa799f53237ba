package redact

import (
	"strings"
	"sync"
	"sync/atomic"
)

// pathID stands for a JSON Pointer. Objects of one type have much the same ones, and sharing them
// saves 15 MB at 5,000 channels. None is ever dropped: there are only as many as the widest object has fields.
type pathID int32

var paths struct {
	mu  sync.RWMutex
	ids map[string]pathID
	// byID only grows, so it is read with no lock.
	byID atomic.Pointer[[]string]
}

func (id pathID) String() string { return (*paths.byID.Load())[id] }

func internPath[Text string | []byte](path Text) pathID {
	paths.mu.RLock()
	id, isKnown := paths.ids[string(path)]
	paths.mu.RUnlock()
	if isKnown {
		return id
	}
	paths.mu.Lock()
	defer paths.mu.Unlock()
	if paths.ids == nil {
		paths.ids = map[string]pathID{}
		paths.byID.Store(new([]string))
	}
	if id, isKnown = paths.ids[string(path)]; !isKnown {
		kept := strings.Clone(string(path))
		id = pathID(len(paths.ids))
		paths.ids[kept] = id
		paths.byID.Store(new(append(*paths.byID.Load(), kept)))
	}
	return id
}
