package call

import (
	"errors"
	"slices"
	"time"

	"qie-mcp/internal/audit"
	"qie-mcp/internal/auth"
	"qie-mcp/internal/visibility"
)

// Session is one request on its way: Admit, SignIn, Call or Reject, and End. Once Err is set, the
// steps that follow only report it.
type Session struct {
	// View is set by a SignIn that succeeds.
	View *visibility.View
	// Err is an *auth.Refusal, a Limit, or a failure of the database or the OpenID provider.
	Err error

	runner  *Runner
	caller  auth.Caller
	remote  string
	started time.Time
	// account and budget are nil for a stranger.
	account *visibility.Account
	budget  *budget
	// held are the turns to give back at the end.
	held []turns
	// isAudited keeps a call to one record, however many layers refuse it.
	isAudited bool
}

// Admit charges a request to its user's budget. remote is the address of an HTTP client.
func (r *Runner) Admit(caller auth.Caller, remote string) *Session {
	s := &Session{runner: r, caller: caller, remote: remote, started: time.Now()}
	if last := r.lastState.Load(); last != nil {
		s.account, _ = caller.SignIn(*last, last.Now)
	}
	if s.account == nil {
		if s.signIn(); s.Err != nil {
			return s
		}
	}
	s.View, s.budget = nil, r.budgetOf(s.account.ID)
	r.inFlight.Add(1)
	if s.budget.inFlight.Add(1) > MaxInFlight {
		s.Err = LimitInFlight
		s.End()
	}
	return s
}

// ReadLarge runs read, which takes in a large request, once the user's other large requests have ended.
func (s *Session) ReadLarge(read func() error) (err error) {
	if s.Err == nil && !s.hold(s.budget.largeRequest) {
		s.Err = LimitLargeRequest
	}
	if s.Err == nil {
		if err = read(); err != nil {
			s.Err = LimitBody
		}
	}
	return err
}

// SignIn waits for a turn, and checks the caller against the current state. It comes after the whole
// request is read, or a slow sender could keep an old permission. A batch repeats it for each message.
func (s *Session) SignIn() {
	s.isAudited = false
	if s.Err == nil && !s.hold(s.budget.running) {
		s.Err = LimitRunning
	}
	if s.Err == nil {
		if s.budget.inFlight.Load() > MaxInFlight/2 {
			time.Sleep(backlogPause)
		}
		s.signIn()
	}
}

// EnterProtocol waits for the user's turn to have a message handled by mcp-go. The turn lasts until a
// tool is called.
func (s *Session) EnterProtocol() {
	if s.Err == nil && !s.hold(s.budget.protocol) {
		s.Err = LimitProtocol
	}
}

func (s *Session) leaveProtocol() {
	if i := slices.Index(s.held, s.budget.protocol); i >= 0 {
		s.held = slices.Delete(s.held, i, i+1)
		s.budget.protocol.release()
	}
}

func (s *Session) signIn() {
	s.View, s.Err = s.currentView()
	if refusal := s.Refusal(); refusal != nil {
		s.runner.Audit.Refused(&audit.Record{
			Time: s.started, Event: audit.EventSignIn, Outcome: "unauthorized", User: refusal.User, Remote: s.remote, Reason: refusal.Reason,
		})
	}
}

func (s *Session) currentView() (*visibility.View, error) {
	if err := s.caller.Err(); err != nil {
		return nil, err
	}
	state, err := s.runner.Site.Current()
	if err != nil {
		return nil, err
	}
	s.runner.lastState.Store(&state)
	account, err := s.caller.SignIn(state, state.Now)
	if err != nil {
		return nil, err
	}
	s.account = account
	return state.ViewOf(account, s.caller.Groups), nil
}

// hold takes a turn until the session ends, unless it has one.
func (s *Session) hold(t turns) bool {
	if slices.Contains(s.held, t) {
		return true
	}
	if !t.take(s.deadline()) {
		return false
	}
	s.held = append(s.held, t)
	return true
}

// End gives back what the request holds of its user's budget.
func (s *Session) End() {
	if s.budget == nil {
		return
	}
	for _, t := range s.held {
		t.release()
	}
	s.runner.inFlight.Add(-1)
	s.budget.inFlight.Add(-1)
	s.budget = nil
}

// Refusal is nil unless the credential was bad.
func (s *Session) Refusal() *auth.Refusal {
	refusal, _ := errors.AsType[*auth.Refusal](s.Err)
	return refusal
}

// IsOverBudget reports whether the user's budget refused the request.
func (s *Session) IsOverBudget() bool {
	_, isOver := errors.AsType[Limit](s.Err)
	return isOver
}

func (s *Session) deadline() time.Time { return s.started.Add(s.runner.Limits.Time) }
