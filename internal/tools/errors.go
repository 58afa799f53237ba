package tools

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

// Error is an error that a client may read. No other error's text leaves the server.
type Error struct{ Code, Message string }

func (f *Error) Error() string { return f.Code + ": " + f.Message }

var (
	errNotFound   = &Error{"not_found", "There is no such object or zone. Find ids with search or list_objects."}
	errForbidden  = &Error{"forbidden", "The signed-in user may not read this. Ask an administrator, or go on without it."}
	errContentOff = &Error{"forbidden", "Return message content is off. An administrator can turn it on in System Configuration."}
	errCursor     = &Error{"invalid_cursor", "The cursor is not from this call. Pass nextCursor with the same other arguments, or start again without it."}
	errRange      = &Error{"invalid_range", "The range is not from this call. Pass nextRange with the same other arguments, or start again without it."}
	errChanged    = &Error{"changed", "The text changed since this range was issued. Read it again from the start."}
)

func invalidArgument(format string, values ...any) *Error {
	return &Error{"invalid_argument", fmt.Sprintf(format, values...)}
}

func zoneDoesNotApply(t catalog.Type) *Error {
	return invalidArgument("zoneId does not apply to type %s. Leave it out.", t)
}

func invalidPath(message string) *Error { return &Error{"invalid_path", message} }

func tooLarge(limit int, advice string) *Error {
	return &Error{"too_large", fmt.Sprintf("The result is over the large message limit of %d bytes. %s", limit, advice)}
}

// asError words the view's refusals for a client, and leaves any other error as it is.
func (c *call) asError(err error) error {
	if ambiguous, isAmbiguous := errors.AsType[*visibility.AmbiguousError](err); isAmbiguous {
		return c.listMatches(ambiguous.Matches)
	}
	switch {
	case errors.Is(err, visibility.ErrNotFound):
		return errNotFound
	case errors.Is(err, visibility.ErrForbidden):
		return errForbidden
	case errors.Is(err, visibility.ErrContentOff):
		return errContentOff
	}
	return err
}

func (c *call) listMatches(matches []visibility.Named) *Error {
	const maxListed = 10
	listed := each(matches[:min(len(matches), maxListed)], func(match visibility.Named) string {
		text := fmt.Sprintf("id %q", short(match.Show().ID))
		if zone := c.zoneOf(match); match.Type().InZone() {
			text += fmt.Sprintf(" in zone %q", cmp.Or(zone.Name, short(zone.ID)))
		}
		return text
	})
	if len(matches) > maxListed {
		listed = append(listed, "more, which search finds")
	}
	return invalidArgument("%d objects have this name. Give the id of one: %s.", len(matches), strings.Join(listed, "; "))
}
