package report

import (
	"context"
	"fmt"
	"math"
	"slices"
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
	const part = "the map and the interfaces"
	lacksZones := false
	err := s.pages(part, "describe_site", arguments{"zoneId": s.Zone}, func(page *result) bool {
		if page.Mermaid != "" {
			s.Map = page.Mermaid
		}
		for _, name := range page.Zones {
			s.zone(name)
		}
		lacksZones = lacksZones || page.More("zones", len(page.Zones)) > 0
		for _, row := range page.Channels {
			s.Channels = append(s.Channels, &channel{channelResult{Channel: Named{ID: row.ID}}, row.From, len(s.Channels) + 1})
		}
		return true
	})
	if err != nil || !lacksZones {
		return err
	}
	err = s.pages(part, "list_objects", arguments{"type": "zone", "pageSize": math.MaxInt32}, func(page *result) bool {
		for _, name := range page.Items {
			s.zone(name)
		}
		return true
	})
	if isRefusal(err) {
		return nil // The zones are then those of the channels.
	}
	return err
}

// zone returns the report's zone of a name, which it adds if it is new.
func (s *survey) zone(name zoneName) *zone {
	at := slices.IndexFunc(s.Zones, func(z *zone) bool { return z.ID == name.ID })
	if at < 0 {
		at, s.Zones = len(s.Zones), append(s.Zones, &zone{zoneName: name})
	}
	return s.Zones[at]
}

func (s *survey) gatherChannels() error {
	for i, c := range s.Channels {
		s.Progress("channels", i, len(s.Channels))
		err := s.pages("the channels' sections", "describe_channel", arguments{"channelId": c.Channel.ID}, func(page *result) bool {
			if page.Mermaid != "" {
				c.channelResult = page.channelResult
				return true
			}
			c.Nodes, c.Targets, c.Uses = append(c.Nodes, page.Nodes...), append(c.Targets, page.Targets...), append(c.Uses, page.Uses...)
			c.FedBy, c.SharedCache = append(c.FedBy, page.FedBy...), append(c.SharedCache, page.SharedCache...)
			return true
		})
		if err != nil {
			return fmt.Errorf("the site may have changed while the report was made: %w", err)
		}
		z := s.zone(c.Zone)
		z.Channels = append(z.Channels, c)
	}
	return nil
}

func (s *survey) gatherZones() error {
	for i, z := range s.Zones {
		s.Progress("zones", i, len(s.Zones))
		var fields map[string]any
		err := s.ask("get_object", arguments{"type": "zone", "id": z.ID}, &fields)
		// A field that the policy omits is a placeholder, and no text.
		text := func(name string) string { value, _ := fields[name].(string); return value }
		z.Description, z.ExportedAt, z.ImportedAt = text("description"), text("$exportedAt"), text("$importedAt")
		if err == nil && s.Zone == "" && len(z.Channels) > 0 {
			var alone result
			err = s.ask("describe_site", arguments{"zoneId": z.ID}, &alone)
			z.Map = alone.Mermaid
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
	return s.pages("the endpoints", "list_endpoints", s.inScope(), func(page *result) bool {
		s.Endpoints, s.UnknownKinds = append(s.Endpoints, page.Endpoints...), append(s.UnknownKinds, page.UnknownKinds...)
		if more := page.More("unknownKinds", len(page.UnknownKinds)); more > 0 {
			s.UnknownKinds = append(s.UnknownKinds, "and "+number(more)+" more")
		}
		return true
	})
}

func (s *survey) gatherFindings() error {
	return s.pages("the findings", "check_config", s.inScope(), func(page *result) bool {
		s.Findings = append(s.Findings, page.Findings...)
		return true
	})
}

func (s *survey) gatherChanges() error {
	const part = "the changes"
	args := s.inScope()
	args["pageSize"] = recentChanges
	err := s.pages(part, "list_changes", args, func(page *result) bool {
		s.Changes = append(s.Changes, page.Changes...)
		s.HasOlderChanges = page.NextCursor != ""
		return len(s.Changes) < recentChanges
	})
	if isRefusal(err) {
		s.add("withheldHistory", 0, part)
		return nil
	}
	return err
}
