package tools

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact/mask"
	"qie-mcp/internal/text/instant"
	"qie-mcp/internal/visibility"
)

var (
	sinceParam = Param{Name: "since", Type: catalog.String}
	untilParam = Param{Name: "until", Type: catalog.String}
)

// times gives the zero time for one that is left out.
func (c *call) times() (since, until time.Time, err error) {
	read := func(name string) (at time.Time) {
		if text := c.args.text(name); text != "" && err == nil {
			if at, err = instant.Parse(text); err != nil {
				err = invalidArgument("%s %v.", name, err)
			}
		}
		return at
	}
	since, until = read("since"), read("until")
	return since, until, err
}

func showSubject(subject visibility.Subject) subjectRow {
	object, zone := subject.Show()
	return newSubjectRow(shownZone{named{zone.ID, short(zone.Name)}, zone.Environment}, typed{object.Type, named{object.ID, short(object.Name)}})
}

// historyCoverage is the coverage of list_changes and compare, which give complete only when it is false.
type historyCoverage struct {
	NotSeen    []unseen `json:"notSeen,omitempty"`
	Complete   *bool    `json:"complete,omitempty"`
	NextCursor string   `json:"nextCursor,omitzero"`
}

func (c *call) historyCoverage(blind visibility.BlindSpots, isComplete, enumerates bool) historyCoverage {
	coverage := historyCoverage{NotSeen: notSeen(blind, enumerates && !c.view.ReadsEverything())}
	if !isComplete {
		coverage.Complete = &isComplete
	}
	return coverage
}

var errNotFoundEver = &Error{"not_found", "There is no such object, zone or environment, now or in the past. Find ids with search or list_changes."}

func (c *call) explainHistory(err error) error {
	if other, isOther := errors.AsType[*visibility.OtherTypeError](err); isOther {
		return invalidArgument("id and withId must both be of type %s, and one is of type %s.", c.args.text("type"), other.Type)
	}
	switch {
	case errors.Is(err, visibility.ErrAmbiguousPast):
		return invalidArgument("Several deleted objects had this name. Give the id of one, which list_changes shows.")
	case errors.Is(err, visibility.ErrNoSuchChange):
		return errCursor
	case errors.Is(err, visibility.ErrNotFound):
		return cmp.Or(c.unknownEnvironment(), errNotFoundEver)
	}
	return err
}

// unknownEnvironment is nil unless an argument names one that the caller can know not to exist.
func (c *call) unknownEnvironment() *Error {
	if !c.view.ReadsEverything() {
		return nil
	}
	known := map[string]bool{}
	for zone := range c.view.List(visibility.Scope{Types: []catalog.Type{catalog.Zone}}) {
		known[zone.Environment()] = true
	}
	for _, name := range []string{"zoneId", "id", "withId"} {
		if environment, _, hasColon := strings.Cut(c.args.text(name), ":"); hasColon && !known[strings.ToLower(environment)] {
			return &Error{"not_found", "There is no environment " + short(mask.Text(environment).Text) + ". list_objects of type zone shows each zone's."}
		}
	}
	return nil
}
