package call

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"qie-mcp/internal/audit"
	"qie-mcp/internal/tools"
	"qie-mcp/internal/visibility"
)

// maxAttempts bounds how often a call starts again because its objects changed under it.
const maxAttempts = 4

// Result is the answer to a call.
type Result struct {
	JSON    string
	IsError bool
}

// Call runs a tool. No result leaves before its audit record is written.
func (s *Session) Call(ctx context.Context, tool *tools.Tool, rawArguments []byte) Result {
	json, isError := s.CallInto(ctx, nil, tool, rawArguments)
	return Result{JSON: string(json), IsError: isError}
}

// CallInto is Call with an empty buffer to put the result in.
func (s *Session) CallInto(ctx context.Context, buffer []byte, tool *tools.Tool, rawArguments []byte) (json []byte, isError bool) {
	arguments := tool.Parse(rawArguments)
	record := audit.Record{Tool: tool.Name, Outcome: audit.OutcomeOK}
	record.Type, record.ID, record.Arguments = arguments.ForAudit()

	err := s.spendRate()
	if err == nil {
		json, err = s.run(ctx, buffer, tool, arguments)
	}
	if err == nil && len(json) > largeResultBytes && !s.hold(s.budget.largeResult) {
		err = LimitLargeResult
	}
	if s.View != nil {
		record.Reason, record.Disclosed = s.View.Reason(), s.View.Disclosed()
	}
	if err != nil {
		failed := asToolError(err)
		json, record.Outcome = appendError(buffer, failed), failed.Code
		s.explain(&record, failed, err)
	}
	if s.audit(&record, err) != nil {
		json, record.Outcome = appendError(buffer, errUnavailable), errUnavailable.Code
	}
	s.runner.Metrics.Called(tool.Name, record.Outcome, record.Duration)
	return json, record.Outcome != audit.OutcomeOK
}

// Reject audits a request that reached no tool. It does nothing after Call.
func (s *Session) Reject(toolName string) {
	if s.isAudited {
		return
	}
	record := audit.Record{Tool: toolName, Outcome: "invalid_request"}
	err := s.spendRate()
	if limit, isOver := errors.AsType[Limit](err); isOver && limit != LimitBody {
		record.Outcome = codeRateLimited
	}
	_ = s.audit(&record, err)
}

func (s *Session) spendRate() error {
	if s.Err == nil && s.budget.isOverRate() {
		return LimitRate
	}
	return s.Err
}

func (s *Session) run(ctx context.Context, buffer []byte, tool *tools.Tool, arguments tools.Arguments) (json []byte, err error) {
	s.leaveProtocol()
	if tool.SiteWide {
		if !s.budget.siteWide.take(s.deadline()) {
			return nil, LimitSiteWide
		}
		defer s.budget.siteWide.release()
	}
	defer func() {
		if cause := recover(); cause != nil {
			// Only the type of the cause: its value could hold an object's text.
			err = fmt.Errorf("panic of type %T: %s", cause, debug.Stack())
		}
	}()
	request := &tools.Request{Arguments: arguments, Buffer: buffer, Deadline: s.deadline(), MaxBytes: s.runner.Limits.LargeMessage}
	for attempt := 1; ; attempt++ {
		request.View = s.View
		if json, err = tool.Run(ctx, request); !errors.Is(err, visibility.ErrChanged) || attempt == maxAttempts {
			return json, err
		}
		view, err := s.currentView()
		if err != nil {
			return nil, err
		}
		s.View = view
	}
}

// explain puts the cause of a failure that was not the policy's into the record and the log.
func (s *Session) explain(record *audit.Record, failed *tools.Error, err error) {
	switch failed {
	case errUnavailable:
		record.Reason = "server error"
		// Whatever keeps everyone from signing in has logged once why.
		if s.Err == nil && !errors.Is(err, context.Canceled) {
			s.runner.Log.Error("a call failed", "tool", record.Tool, "error", err)
		}
	case errSignedOut:
		record.Reason = err.Error()
	}
}

// audit writes the record of a request that ended with the given error, or with none.
func (s *Session) audit(record *audit.Record, cause error) error {
	r := s.runner
	s.isAudited = true
	record.Event, record.Time, record.Remote, record.Duration = audit.EventCall, s.started, s.remote, time.Since(s.started)
	limit, isOver := errors.AsType[Limit](cause)
	if s.View != nil || isOver {
		record.UserID, record.User = s.account.ID, s.account.Name
	}
	if s.View != nil {
		record.PolicyRevision = s.View.PolicyRevision()
	}
	if isOver {
		record.Reason, record.Disclosed = string(limit), nil
		r.Metrics.Refused(limit)
	}
	if isOver || s.View == nil {
		r.Audit.Refused(record)
		return nil
	}
	write := r.Audit.Write
	if r.inFlight.Load() > 1 {
		write = r.Audit.WriteWithOthers
	}
	err := write(record)
	if failing := err != nil; r.auditFailing.Load() != failing && !r.auditFailing.Swap(failing) && failing {
		r.Log.Error("cannot write the audit log; calls fail until it works", "error", err)
	}
	return err
}
