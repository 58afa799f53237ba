package visibility

import (
	"errors"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
	"qie-mcp/internal/visibility/internal/index"
	"qie-mcp/internal/visibility/seal"
)

// The ways in which a view refuses.
var (
	ErrNotFound   = errors.New("not found")
	ErrForbidden  = errors.New("forbidden")
	ErrContentOff = errors.New("message content is off")
	// ErrOutOfTime says that the policy was too slow for a question that has no partial answer.
	ErrOutOfTime = errors.New("the policy did not decide within the time limit")
)

// Position is an object's place in the order of results.
type Position = index.Position

// NewPosition returns the place of an object, which need not exist.
var NewPosition = index.NewPosition

// View is what one caller may see of one state under one policy. It serves one call, on one goroutine.
//
// A view hands out only Objects and Fields that the policy has allowed, and copies of what they hold.
// Nothing outside this package can make one, or reach the index behind it.
type View struct {
	// Now is when the call began.
	Now time.Time

	site  *Site
	state *index.State
	user  *user

	deadline time.Time
	isLate   bool
	steps    int
	// metHidden says that a scan passed over an object.
	metHidden bool

	// reason, fault and disclosed are for the audit log.
	reason, fault string
	disclosed     disclosures

	// Rows come zone by zone, so most questions repeat the last one of their action.
	recent [5]struct {
		question policy.Question
		decision *policy.Decision
	}
	// timeouts counts the decisions that may come out otherwise next time, and personal those that
	// may for another user of the same class.
	timeouts, personal int
}

// User returns the caller's id and name.
func (v *View) User() (id, name string) { return v.user.User().ID, v.user.User().Name }

// Settings returns the MCP settings.
func (v *View) Settings() index.Settings { return v.state.Settings }

// Catalog returns the types and their fields.
func (v *View) Catalog() *catalog.Catalog { return v.state.Catalog() }

// Key returns the key for cursors and ranges.
func (v *View) Key() *seal.Key { return v.state.Key }

// PolicyRevision names the policy that decides the call.
func (v *View) PolicyRevision() string { return v.user.Policy().Revision() }

// Reason is the policy's reason for its last word on the call's own object, or the cause of a fault.
func (v *View) Reason() string {
	if v.fault != "" {
		return "policy fault: " + v.fault
	}
	return v.reason
}

// SetDeadline says when work across objects must stop. Without one it never does.
func (v *View) SetDeadline(deadline time.Time) { v.deadline, v.isLate = deadline, false }

// OutOfTime reports whether the deadline has passed. From then on no scan is complete.
func (v *View) OutOfTime() bool {
	v.isLate = v.isLate || !v.deadline.IsZero() && time.Until(v.deadline) < 0
	return v.isLate
}

// stepIsLate is OutOfTime for small steps, where reading the clock each time would cost as much as the step.
func (v *View) stepIsLate() bool {
	v.steps++
	return v.isLate || v.steps%64 == 0 && v.OutOfTime()
}

// ReadsEverything reports whether the policy provably shows the caller every object. It does not
// depend on what is hidden, but for a fault on some particular object, which no proof foresees.
func (v *View) ReadsEverything() bool { return !v.metHidden && v.user.readsEverything() }
