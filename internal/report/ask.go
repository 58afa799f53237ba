package report

import (
	"encoding/json"
	"errors"
	"fmt"

	"qie-mcp/internal/tools"
)

type arguments map[string]any

// ask calls a tool as the report's user. An error of the tool's is a *tools.Error.
func (s *survey) ask(tool string, args arguments, into any) error {
	encoded, err := json.Marshal(args)
	if err = errors.Join(err, s.ctx.Err()); err != nil {
		return err
	}
	answer := s.server.Call(s.ctx, s.User, tools.Named(tool), encoded)
	var failure struct{ Error *tools.Error }
	if answer.IsError {
		into = &failure
	}
	if err := json.Unmarshal([]byte(answer.JSON), into); err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	if answer.IsError {
		return fmt.Errorf("%s as %s: %w", tool, s.User, failure.Error)
	}
	return nil
}

// pages follows a tool's cursor while use asks for more, and notes what each page could not see of a part of the report.
func (s *survey) pages(part, tool string, args arguments, use func(*result) (more bool)) error {
	for {
		var page result
		if err := s.ask(tool, args, &page); err != nil {
			return err
		}
		s.note(part, page.coverage)
		if !use(&page) || page.NextCursor == "" {
			return nil
		}
		args["cursor"] = page.NextCursor
	}
}

// isRefusal reports whether a tool has said that the user may not have something.
func isRefusal(err error) bool {
	failure, isToolError := errors.AsType[*tools.Error](err)
	return isToolError && (failure.Code == "forbidden" || failure.Code == "not_found")
}
