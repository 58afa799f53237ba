package policy

import (
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
)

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
