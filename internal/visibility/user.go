package visibility

import (
	"crypto/sha256"
	"fmt"
	"sync"
	"sync/atomic"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
)

// maxUsers take about 40 MB at 5,000 channels. One who has been dropped loses a millisecond or two.
const maxUsers = 2000

// user is what is kept for one user between calls. It follows from their facts and the policy
// alone, so it is never stale, and its size from the site's, so no call can add to it.
type user struct {
	*policy.Caller
	settings policy.Settings
	// tables has an entry for each of catalog.Types.
	tables          []atomic.Pointer[tableAccess]
	lastScope       atomic.Pointer[countedScope]
	readsEverything func() bool
}

func newUser(p *policy.Policy, account *Account, groups []string, settings policy.Settings) *user {
	facts := account.User
	facts.Groups = groups
	u := &user{Caller: p.For(facts), settings: settings, tables: make([]atomic.Pointer[tableAccess], len(catalog.Types))}
	u.readsEverything = sync.OnceValue(func() bool { return u.ReadsEverything(settings) })
	return u
}

type userKey struct {
	account  [sha256.Size]byte
	groups   string
	settings policy.Settings
}

// userCache holds the users who have called lately.
type userCache struct {
	mu     sync.RWMutex
	policy *policy.Policy
	users  map[userKey]*user
}

func (c *userCache) get(p *policy.Policy, account *Account, groups []string, settings policy.Settings) *user {
	key := userKey{account: account.Fingerprint, settings: settings}
	if len(groups) > 0 {
		key.groups = fmt.Sprintf("%q", groups)
	}
	c.mu.RLock()
	u := c.users[key]
	c.mu.RUnlock()
	if u != nil && u.IsCurrent(p) {
		return u
	}

	isOutdated, u := u != nil, newUser(p, account, groups, settings)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.policy != p || isOutdated {
		c.policy, c.users = p, map[userKey]*user{}
	}
	for other := range c.users {
		if len(c.users) < maxUsers {
			break
		}
		delete(c.users, other)
	}
	c.users[key] = u
	return u
}
