package policy_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/testkit/pgtest"
	"qie-mcp/internal/testkit/sitetest"
)

// busy is the object that every transaction changes.
var busy = key{catalog.Channel, "channel-0"}

func siteWithAccess(d dice, r regime) *edit {
	e := randomSite(d, r)
	e.run(`UPDATE qie.system_config SET body = body || '{"mcpReadCapBytes":%d}'`, largeMessage) // Each claim is one page.
	e.flipAdministrator(key{catalog.User, "user-3"})
	for range 12 {
		changeAccess(e)
	}
	return e
}

func changeAccess(e *edit) {
	holder := pick(e.dice, keysOf(catalog.User, catalog.Role))
	switch e.IntN(8) {
	case 0:
		// Administrators stay few, since they see everything.
		e.flipAdministrator(pick(e.dice, []key{{catalog.User, "user-3"}, {catalog.Role, "role-3"}}))
	case 1, 2:
		e.flipMembership(membership{pick(e.dice, keysOf(catalog.User)).id, pick(e.dice, keysOf(catalog.Role)).id})
	default:
		// Each holder has one permission, so that a flip takes access away as often as it gives it.
		permission := permissions[slices.Index(keysOf(catalog.User, catalog.Role), holder)%len(permissions)]
		e.flipGrant(grant{holder, e.someZone(), permission})
	}
}

func changeObjects(e *edit, count int) {
	for range count {
		if k := pick(e.dice, keysOf(typesInZones...)); e.oneIn(4) {
			e.remove(k)
		} else {
			e.put(e.inSomeZone(k))
		}
	}
}

func TestToolsAgreeWithTheModel(t *testing.T) {
	for seed, r := range regimes {
		t.Run(r.name, func(t *testing.T) {
			e, database := siteWithAccess(newDice(uint64(seed)), r), pgtest.NewDatabase(t)
			e.commit(t, database)
			sitetest.StoreDigests(t, database)
			site := sitetest.Serve(t, database, sitetest.Options{Policy: r.source(t)})
			for _, changes := range []int{0, 8, 100} {
				e = e.edit(e.dice)
				changeObjects(e, changes)
				changeAccess(e)
				e.commit(t, database)
				for _, user := range keysOf(catalog.User) {
					for _, c := range everyClaim() {
						c.mustMatchOneOf(t, c.put(site, user.id), user.id, e.model)
					}
				}
			}
		})
	}
}

// history holds each state of a site from just before it is committed.
type history struct {
	mu        sync.Mutex
	states    []*model
	committed atomic.Int64
}

func (h *history) commit(t *testing.T, e *edit, database string) {
	h.mu.Lock()
	h.states = append(h.states, e.model)
	h.mu.Unlock()
	e.commit(t, database)
	h.committed.Add(1)
}

// during returns the states that the database may have been in while call ran.
func (h *history) during(call func()) []*model {
	first := h.committed.Load() - 1
	call()
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.states[first:]
}

// Each answer must be right for one single state, no older than the last commit before the call.
func TestToolsAgreeWithTheModelWhileItChanges(t *testing.T) {
	for _, r := range regimes {
		for server, lazy := range map[string]bool{"prebuilt": false, "lazy": true} {
			t.Run(r.name+"/"+server, func(t *testing.T) { readWhileWriting(t, r, lazy) })
		}
	}
}

func readWhileWriting(t *testing.T, r regime, lazy bool) {
	const readers, readsEach, leastCommits = 4, 250, 40
	var h history
	e, database := siteWithAccess(newDice(7), r), pgtest.NewDatabase(t)
	h.commit(t, e, database)
	sitetest.StoreDigests(t, database)
	site := sitetest.Serve(t, database, sitetest.Options{Policy: r.source(t), Lazy: lazy})

	var reading sync.WaitGroup
	var finished atomic.Int64
	var stopped atomic.Bool
	defer reading.Wait()
	// Readers stop even if the writer fails.
	defer stopped.Store(true)
	for reader := range uint64(readers) {
		reading.Go(func() {
			d, claims := newDice(reader), everyClaim()
			for reads := 1; !stopped.Load(); reads++ {
				c, user := pick(d, claims), pick(d, keysOf(catalog.User)).id
				if d.oneIn(5) {
					c = objectClaim(busy)
				}
				var answer sitetest.Answer
				states := h.during(func() { answer = c.put(site, user) })
				c.mustMatchOneOf(t, answer, user, states...)
				if reads == readsEach {
					finished.Add(1)
				}
			}
		})
	}
	for commits := 1; !t.Failed() && (commits <= leastCommits || finished.Load() < readers); commits++ {
		e = e.edit(e.dice)
		e.put(e.inSomeZone(busy))
		changeAccess(e)
		changeObjects(e, pick(e.dice, []int{0, 0, 1, 1, 2, 3, 5, 60}))
		h.commit(t, e, database)
	}
}
