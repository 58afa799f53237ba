package policy

import (
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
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

// Caller asks a policy about one user. It is safe for concurrent use.
type Caller struct {
	policy *Policy
	cache  *cache
	user   User
	term   *ast.Term
	// classes are by the policy's users, and classesForAll by its usersForAll.
	classes, classesForAll classes
}

// classes holds one user's class in each zone.
type classes struct {
	anywhere func() summary
	inZone   *summarizer

	mu     sync.RWMutex
	byZone map[zoneKey]*Class
}

// For returns the caller for a user. It serves until IsCurrent says otherwise.
func (p *Policy) For(user User) *Caller {
	shared := p.cache.Load()
	if shared == nil || shared.size.Load() > maxCached {
		p.cache.CompareAndSwap(shared, &cache{zones: map[zoneKey]*zoneCache{}})
		shared = p.cache.Load()
	}
	term := user.term()
	newClasses := func(by classifier) classes {
		anywhere := sync.OnceValue(func() summary { return p.summarize(by.anywhere, ast.NewObject(item("user", term))) })
		return classes{anywhere: anywhere, inZone: by.inZone, byZone: map[zoneKey]*Class{}}
	}
	return &Caller{policy: p, cache: shared, user: user, term: term, classes: newClasses(p.users), classesForAll: newClasses(p.usersForAll)}
}

// IsCurrent reports whether the caller is the given policy's, and its cache still has room.
func (c *Caller) IsCurrent(p *Policy) bool { return c.policy == p && c.cache.size.Load() <= maxCached }

// Policy returns the policy that is asked.
func (c *Caller) Policy() *Policy { return c.policy }

// User returns the user's facts, which must not be changed.
func (c *Caller) User() User { return c.user }

// ClassIn returns the user's class in a zone that exists. The zone "" is for objects outside zones.
func (c *Caller) ClassIn(zoneID, environment string) *Class {
	return c.classIn(&c.classes, zoneKey{zoneID, environment})
}

func (c *Caller) classIn(all *classes, zone zoneKey) *Class {
	all.mu.RLock()
	class := all.byZone[zone]
	all.mu.RUnlock()
	if class != nil {
		return class
	}
	shared := c.cache.zone(zone)
	inZone := c.policy.summarize(all.inZone, ast.NewObject(item("user", c.term), item("object", shared.facts)))
	class = shared.class([2]summary{all.anywhere(), inZone})
	all.mu.Lock()
	defer all.mu.Unlock()
	all.byZone[zone] = class
	return class
}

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

// Decide returns what Policy.Decide would. The decision must not be changed.
func (c *Caller) Decide(q Question) *Decision {
	p := c.policy
	if refusal := p.outOfScope(q); refusal != nil {
		return refusal
	}
	if !p.ReadsIdentity() {
		q.Object.ID, q.Object.Name = "", ""
	}
	if isCallersText := !q.Object.Exists && q.Object.ID+q.Object.ZoneID != ""; isCallersText {
		return c.decideAlone(q)
	}
	class := c.ClassIn(q.Object.ZoneID, q.Object.Environment)
	kind, decision := class.lookUp(q)
	if kind < 0 {
		class.zone.addQuestion(q, p.summarize(p.questions, q.value()))
		kind, decision = class.lookUp(q)
	}
	if decision == nil {
		decision = class.store(kind, c.decideByComparison(class, q))
	}
	if decision.Fault && !decision.TimedOut {
		return c.decideAlone(q)
	}
	return decision
}

// decideByComparison evaluates only the rules that compare, if another object came out of them alike.
func (c *Caller) decideByComparison(class *Class, q Question) *Decision {
	if !c.policy.ReadsIdentity() {
		return c.decideForClass(q)
	}
	key := comparison{q, c.policy.summarize(c.policy.comparisons, q.valueFor(c.term))}
	key.Object.ID, key.Object.Name = "", ""
	class.zone.mu.RLock()
	decision := class.compared[key]
	class.zone.mu.RUnlock()
	if decision != nil {
		return decision
	}
	decision = c.decideForClass(q)
	class.zone.mu.Lock()
	defer class.zone.mu.Unlock()
	if !decision.Fault && len(class.compared) < maxCompared {
		class.compared[key] = decision
	}
	return decision
}

// DecideForAll returns the decision that holds for every object of a type in a zone, or nil if that
// may depend on the object's id or name.
func (c *Caller) DecideForAll(q Question) *Decision {
	if !c.policy.ReadsIdentity() || c.policy.outOfScope(q) != nil {
		return c.Decide(q)
	}
	q.Object.ID, q.Object.Name = "", ""
	class := c.classIn(&c.classesForAll, zoneKey{q.Object.ZoneID, q.Object.Environment})
	class.zone.mu.RLock()
	decision, isKnown := class.forAll[q]
	class.zone.mu.RUnlock()
	if isKnown {
		return decision
	}
	var tracer identityTracer
	if decision = c.decideForClass(q, rego.EvalQueryTracer(&tracer)); tracer.isRead || decision.Fault {
		decision = nil
	}
	class.zone.mu.Lock()
	defer class.zone.mu.Unlock()
	class.forAll[q] = decision
	return decision
}

// decideForClass skips nothing. OPA would skip rules by values that no summary holds, and with them
// their errors. So its decision holds for the whole class, unless it is a fault.
func (c *Caller) decideForClass(q Question, options ...rego.EvalOption) *Decision {
	return new(c.policy.evaluate(q.valueFor(c.term), append(options, rego.EvalRuleIndexing(false), rego.EvalEarlyExit(false))...))
}

func (c *Caller) decideAlone(q Question) *Decision {
	decision := c.policy.evaluate(q.valueFor(c.term))
	decision.IsPersonal = true
	return &decision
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
