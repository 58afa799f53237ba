package policy

import (
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
)

// maxCached questions and classes take about 100 MB, and are several times those of 50,000 channels.
// Past that the cache starts again, which drops those of objects and users that are gone.
const maxCached = 500_000

// cache holds a policy's decisions. A policy is a pure function, so none is ever stale. Its keys
// come from the configuration alone: a caller cannot add to it by asking for what does not exist.
type cache struct {
	size atomic.Int64

	mu    sync.Mutex
	zones map[zoneKey]*zoneCache
}

type zoneKey struct{ id, environment string }

type zoneCache struct {
	owner *cache
	// facts is an object of which only the zone is known.
	facts *ast.Term

	mu sync.RWMutex
	// kinds numbers the summaries of questions, and kindOf holds the number for each question.
	kinds   map[summary]int
	kindOf  map[Question]int
	classes map[[2]summary]*Class
	// decisions holds each different decision once, from index 1.
	decisions []*Decision
}

// Class is the users whom a policy cannot tell apart within one zone.
type Class struct {
	zone *zoneCache
	// decided holds an index into the zone's decisions for each kind of question, or 0. Where a rule
	// sets users against names, every user is a class and every object a kind, so an entry must be small.
	decided []uint16
	// forAll holds, for a question without id and name, the decision that holds whatever they are, or nil.
	forAll map[Question]*Decision
	// compared holds decisions that kinds cannot share, because a rule sets names against the user.
	compared map[comparison]*Decision
}

// comparison is a question without id and name, and what came of setting those against the user.
type comparison struct {
	Question
	outcome summary
}

// maxCompared bounds a class's comparisons, in case a rule gives each object a value of its own.
const maxCompared = 64

func (c *cache) zone(key zoneKey) *zoneCache {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.zones[key] == nil {
		c.zones[key] = &zoneCache{
			owner: c, facts: Object{ZoneID: key.id, Environment: key.environment}.term(List),
			kinds: map[summary]int{}, kindOf: map[Question]int{}, classes: map[[2]summary]*Class{}, decisions: []*Decision{nil},
		}
	}
	return c.zones[key]
}

func (z *zoneCache) class(users [2]summary) *Class {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.classes[users] == nil {
		z.classes[users] = &Class{zone: z, forAll: map[Question]*Decision{}, compared: map[comparison]*Decision{}}
		z.owner.size.Add(1)
	}
	return z.classes[users]
}

// lookUp returns -1 for a question that is new.
func (c *Class) lookUp(q Question) (kind int, decision *Decision) {
	z := c.zone
	z.mu.RLock()
	defer z.mu.RUnlock()
	kind, isKnown := z.kindOf[q]
	if !isKnown {
		return -1, nil
	}
	if kind < len(c.decided) {
		decision = z.decisions[c.decided[kind]]
	}
	return kind, decision
}

func (z *zoneCache) addQuestion(q Question, questions summary) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if _, isKnown := z.kinds[questions]; !isKnown {
		z.kinds[questions] = len(z.kinds)
	}
	z.kindOf[q] = z.kinds[questions]
	z.owner.size.Add(1)
}

func (c *Class) store(kind int, decision *Decision) *Decision {
	z := c.zone
	z.mu.Lock()
	defer z.mu.Unlock()
	if decision.TimedOut || len(z.decisions) > math.MaxUint16 {
		return decision
	}
	index := 1 + slices.IndexFunc(z.decisions[1:], func(d *Decision) bool {
		return d.Reason == decision.Reason && d.Outcome == decision.Outcome && d.Fault == decision.Fault && maps.Equal(d.Omit, decision.Omit)
	})
	if index == 0 {
		index, z.decisions = len(z.decisions), append(z.decisions, decision)
	}
	c.decided = append(c.decided, make([]uint16, max(0, kind+1-len(c.decided)))...)
	c.decided[kind] = uint16(index)
	return z.decisions[index]
}
