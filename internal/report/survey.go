package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"qie-mcp/internal/tools"
)

// recentChanges is how many of the newest changes a report has.
const recentChanges = 100

// survey is all that the tools have told one user.
type survey struct {
	Options
	ctx    context.Context
	server Server

	PolicyRevision string
	Map            string
	Zones          []*zone
	Channels       []*channel
	Endpoints      []endpoint
	Findings       []finding
	Changes        []change
	// HasOlderChanges says that Changes are not all.
	HasOlderChanges bool
	Access          []zoneAccess
	blindSpots
}

type zone struct {
	zoneName
	Description, ExportedAt, ImportedAt string
	// Map is empty when the site's own says the same.
	Map      string
	Channels []*channel
}

type channel struct {
	channelResult
	From []string
	// Number makes its anchor, since an id may be any text.
	Number int
}

type arguments map[string]any

// pages calls a tool and follows its cursor while use asks for more. An error of the tool's is a *tools.Error.
func pages[Result any](s *survey, tool string, args arguments, use func(*Result, coverage) (more bool)) error {
	for {
		encoded, err := json.Marshal(args)
		if err = errors.Join(err, s.ctx.Err()); err != nil {
			return err
		}
		answer := s.server.Call(s.ctx, s.User, tools.Named(tool), encoded)
		var result Result
		var end struct {
			coverage
			Error *tools.Error
		}
		if err := errors.Join(json.Unmarshal([]byte(answer.JSON), &result), json.Unmarshal([]byte(answer.JSON), &end)); err != nil {
			return fmt.Errorf("%s: %w", tool, err)
		}
		if end.Error != nil {
			return fmt.Errorf("%s as %s: %w", tool, s.User, end.Error)
		}
		if !use(&result, end.coverage) || end.NextCursor == "" {
			return nil
		}
		args["cursor"] = end.NextCursor
	}
}

// isRefusal reports whether a tool has said that the user may not have something.
func isRefusal(err error) bool {
	failure, isToolError := errors.AsType[*tools.Error](err)
	return isToolError && (failure.Code == "forbidden" || failure.Code == "not_found")
}

func (s *survey) gather() error {
	for _, stage := range []func() error{s.gatherSite, s.gatherChannels, s.gatherZones, s.gatherEndpoints, s.gatherFindings, s.gatherChanges, s.gatherAccess} {
		if err := stage(); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) inScope() arguments { return arguments{"zoneId": s.Zone, "pageSize": math.MaxInt32} }

func (s *survey) gatherSite() error {
	s.Progress("reading the site", 0, 1)
	return pages(s, "describe_site", arguments{"zoneId": s.Zone}, func(page *siteResult, end coverage) bool {
		if page.Mermaid != "" {
			s.Map = page.Mermaid
		}
		for _, name := range page.Zones {
			s.Zones = append(s.Zones, &zone{zoneName: name})
		}
		for _, row := range page.Channels {
			s.Channels = append(s.Channels, &channel{channelResult{Channel: Named{ID: row.ID}}, row.From, len(s.Channels) + 1})
		}
		s.note("the map and the interfaces", end)
		return true
	})
}

func (s *survey) gatherChannels() error {
	for i, c := range s.Channels {
		s.Progress("channels", i, len(s.Channels))
		err := pages(s, "describe_channel", arguments{"channelId": c.Channel.ID}, func(page *channelResult, end coverage) bool {
			s.note("the channels' sections", end)
			if page.Mermaid != "" {
				c.channelResult = *page
				return true
			}
			c.Nodes, c.Targets, c.Uses = append(c.Nodes, page.Nodes...), append(c.Targets, page.Targets...), append(c.Uses, page.Uses...)
			c.FedBy, c.SharedCache = append(c.FedBy, page.FedBy...), append(c.SharedCache, page.SharedCache...)
			return true
		})
		if err != nil {
			return fmt.Errorf("the site may have changed while the report was made: %w", err)
		}
		at := slices.IndexFunc(s.Zones, func(z *zone) bool { return z.ID == c.Zone.ID })
		if at < 0 {
			at, s.Zones = len(s.Zones), append(s.Zones, &zone{zoneName: c.Zone})
		}
		s.Zones[at].Channels = append(s.Zones[at].Channels, c)
	}
	return nil
}

func (s *survey) gatherZones() error {
	for i, z := range s.Zones {
		s.Progress("zones", i, len(s.Zones))
		err := pages(s, "get_object", arguments{"type": "zone", "id": z.ID}, func(fields *map[string]any, _ coverage) bool {
			// A field that the policy omits is a placeholder, and no text.
			text := func(name string) string { value, _ := (*fields)[name].(string); return value }
			z.Description, z.ExportedAt, z.ImportedAt = text("description"), text("$exportedAt"), text("$importedAt")
			return false
		})
		if err == nil && s.Zone == "" && len(z.Channels) > 0 {
			err = pages(s, "describe_site", arguments{"zoneId": z.ID}, func(page *siteResult, _ coverage) bool {
				z.Map = page.Mermaid
				return false
			})
		}
		if err != nil && !isRefusal(err) {
			return err
		}
	}
	if len(s.Zones) == 1 && s.Zones[0].Map != "" {
		s.Map, s.Zones[0].Map = s.Zones[0].Map, ""
	}
	return nil
}

func (s *survey) gatherEndpoints() error {
	return pages(s, "list_endpoints", s.inScope(), func(page *struct {
		Endpoints    []endpoint
		UnknownKinds []string
	}, end coverage,
	) bool {
		s.Endpoints, s.UnknownKinds = append(s.Endpoints, page.Endpoints...), append(s.UnknownKinds, page.UnknownKinds...)
		s.note("the endpoints", end)
		return true
	})
}

func (s *survey) gatherFindings() error {
	return pages(s, "check_config", s.inScope(), func(page *struct{ Findings []finding }, end coverage) bool {
		s.Findings = append(s.Findings, page.Findings...)
		s.note("the findings", end)
		return true
	})
}

func (s *survey) gatherChanges() error {
	const part = "the changes"
	args := s.inScope()
	args["pageSize"] = recentChanges
	err := pages(s, "list_changes", args, func(page *struct{ Changes []change }, end coverage) bool {
		s.Changes = append(s.Changes, page.Changes...)
		s.HasOlderChanges = end.NextCursor != ""
		s.note(part, end)
		return len(s.Changes) < recentChanges
	})
	if isRefusal(err) {
		s.add("withheldHistory", 0, part)
		return nil
	}
	return err
}
