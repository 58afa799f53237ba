// Package call takes every request along one path: budget, sign-in, the tool, audit.
package call

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"qie-mcp/internal/audit"
	"qie-mcp/internal/visibility"
)

// Defaults of Limits.
const (
	DefaultLargeMessage = 3 << 20
	DefaultRate         = 200
	DefaultTime         = 5 * time.Second
)

// Limits bound a call.
type Limits struct {
	// LargeMessage is the largest result in bytes.
	LargeMessage int
	// Rate is calls a second for each user, or 0 for no limit.
	Rate float64
	// Time is how long a tool may take before it answers with what it has.
	Time time.Duration
}

// Metrics is told of each finished call, and of each request that a budget refused.
type Metrics interface {
	Called(tool, outcome string, took time.Duration)
	Refused(Limit)
}

// Runner holds what all sessions share.
type Runner struct {
	Site    *visibility.Site
	Audit   *audit.Log
	Log     *slog.Logger
	Metrics Metrics
	Limits  Limits

	// budgets holds a *budget for each user who has called.
	budgets sync.Map
	// inFlight counts the requests of all users.
	inFlight atomic.Int32
	// lastState says whose budget a request is charged to before the database is asked. It signs nobody in.
	lastState atomic.Pointer[visibility.State]
	// auditFailing keeps a failing audit log from flooding the server's own.
	auditFailing atomic.Bool
}
