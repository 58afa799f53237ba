// Package analysis works out what uses what, what a channel does and what needs attention, among the
// objects that one caller may read.
package analysis

import (
	"cmp"
	"slices"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

// Usage is a field that uses an object, itself or through shared code.
type Usage struct {
	Field visibility.Field
	Doubt digest.Doubt
	// Inactive says that the field, or a step on the way, cannot run.
	Inactive bool
	// Target is the object that is used in the end.
	Target visibility.Object

	lines []int
	via   *step
}

// step is one piece of shared code in a chain. Chains share their tails, so a long one costs no more than its steps.
type step struct {
	code  visibility.Object
	next  *step
	depth int
}

// Lines returns every line that names the target or, with Via, its first step.
func (u *Usage) Lines() []int {
	slices.Sort(u.lines)
	u.lines = slices.Compact(u.lines)
	return u.lines
}

func (u *Usage) addLines(uses []visibility.Use) {
	for _, use := range uses {
		if lines := use.Lines(); u.lines == nil {
			u.lines = lines
		} else {
			u.lines = append(u.lines, lines...)
		}
	}
}

// Via returns up to limit steps of the chain of shared code, from what the field names towards what
// uses the target itself, and how many there are.
func (u *Usage) Via(limit int) (chain []visibility.Object, total int) {
	for at := u.via; at != nil && len(chain) < limit; at = at.next {
		chain = append(chain, at.code)
	}
	return chain, u.depth()
}

func (u *Usage) depth() int {
	if u.via == nil {
		return 0
	}
	return u.via.depth
}

// rank is lower for a usage that says more.
func (u *Usage) rank() int {
	if u.Inactive {
		return 2*int(u.Doubt) + 1
	}
	return 2 * int(u.Doubt)
}

const ranks = 2 * (int(digest.DynamicName) + 1)

// Usages are the usages of an object, one for each field, in order.
type Usages struct {
	Rows []*Usage
	// Hidden says that one was left out because the caller may not see it.
	Hidden bool
}

// Find returns the usages of the target. With indirect it also follows the shared code that uses it.
func Find(scan *visibility.Scan, target visibility.Object, indirect bool) Usages {
	w := newUpwardWalk(scan)
	w.addUsesOf(target, &Usage{Target: target})
	if indirect {
		w.followed[target.Named()] = true
		w.followSharedCode()
	}
	return w.result()
}

// IsUsed reports whether anything may use the target, seen or not.
func IsUsed(scan *visibility.Scan, target visibility.Object) bool {
	for range scan.UsesOf(target) {
		return true
	}
	return false
}

// isShared reports whether an object is code that others run, so that its uses are theirs too.
func isShared(object visibility.Object) bool {
	return object.Type() == catalog.PublishedFunction || object.Type() == catalog.PublishedMapping
}

// upwardWalk goes from what is used to what uses it. It follows each piece of shared code once, and
// keeps one usage for each field.
type upwardWalk struct {
	Usages
	scan     *visibility.Scan
	byField  map[visibility.FieldKey]*Usage
	followed map[visibility.Named]bool
	// pending holds, by rank, the usages in shared code whose own usages are still to be added.
	pending [ranks][]*Usage
}

func newUpwardWalk(scan *visibility.Scan) *upwardWalk {
	const typicalRows = 16
	return &upwardWalk{
		Usages: Usages{Rows: make([]*Usage, 0, typicalRows)}, scan: scan,
		byField: make(map[visibility.FieldKey]*Usage, typicalRows), followed: map[visibility.Named]bool{},
	}
}

// addUsesOf adds the usages of an object that lead has reached.
func (w *upwardWalk) addUsesOf(object visibility.Object, lead *Usage) {
	w.scan.ExpectUsesOf(object)
	for use, isVisible := range w.scan.UsesOf(object) {
		if !isVisible {
			w.Hidden = true
			continue
		}
		w.add(Usage{Field: use.Field, Doubt: max(use.Doubt(), lead.Doubt), Inactive: lead.Inactive, Target: lead.Target, via: lead.via}, use)
	}
}

// add keeps the usage of a field that says most, and among equals the one with the shortest chain.
func (w *upwardWalk) add(found Usage, uses ...visibility.Use) {
	found.Inactive = found.Inactive || found.Field.IsInactive()
	known := w.byField[found.Field.Key()]
	if known == nil {
		known = new(Usage)
		w.Rows, w.byField[found.Field.Key()] = append(w.Rows, known), known
	} else if order := cmp.Or(cmp.Compare(found.rank(), known.rank()), cmp.Compare(found.depth(), known.depth())); order >= 0 {
		if order == 0 && found.via == known.via {
			known.addLines(uses)
		}
		return
	}
	*known = found
	known.addLines(uses)
	if isShared(found.Field.Owner) {
		w.pending[found.rank()] = append(w.pending[found.rank()], known)
	}
}

// followSharedCode takes certain chains first and short before long, so that each piece of shared
// code gets its best one. Each round is sorted, so that no chain depends on the index's order.
func (w *upwardWalk) followSharedCode() {
	for rank := range w.pending {
		for len(w.pending[rank]) > 0 {
			round := w.pending[rank]
			w.pending[rank] = nil
			slices.SortFunc(round, func(a, b *Usage) int { return cmp.Or(cmp.Compare(a.depth(), b.depth()), a.Field.Compare(b.Field)) })
			for _, usage := range round {
				if code := usage.Field.Owner; !w.followed[code.Named()] && !w.scan.OutOfTime() {
					w.followed[code.Named()] = true
					lead := *usage
					lead.via = &step{code, usage.via, usage.depth() + 1}
					w.addUsesOf(code, &lead)
				}
			}
		}
	}
}

func (w *upwardWalk) result() Usages {
	slices.SortFunc(w.Rows, func(a, b *Usage) int { return a.Field.Compare(b.Field) })
	return w.Usages
}
