package report

import (
	"bytes"
	_ "embed" // for the page and its style
	"fmt"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strings"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/analysis/mermaid"
	"qie-mcp/internal/report/drawing"
	"qie-mcp/internal/text/instant"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styleSheet string
)

func (s *survey) page() ([]byte, error) {
	anchors, charts, total := map[string]int{}, 0, 1+len(s.Channels)
	for _, c := range s.Channels {
		anchors[c.Channel.ID] = c.Number
	}
	var zones []string
	for _, z := range s.Zones {
		if zones = append(zones, z.String()); z.Map != "" {
			total++
		}
	}
	page, err := template.New("page").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(styleSheet) },
		"chart": func(source, title string) (chart, error) {
			charts++
			s.Progress("charts", charts, total)
			return draw(source, title, zones), s.ctx.Err()
		},
		"anchor": func(object Named) int {
			if object.Type != "" && object.Type != "channel" {
				return 0
			}
			return anchors[object.ID]
		},
		"yesOrNo": yesOrNo, "words": words, "date": date, "join": strings.Join, "names": names,
	}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, s)
	return out.Bytes(), err
}

// chart has no SVG when there is nothing to draw, or it cannot be laid out.
type chart struct {
	SVG template.HTML
	// IsWide says that it needs the whole width of a page.
	IsWide bool
}

func draw(source, title string, zones []string) chart {
	const halfAPage = 560
	drawn, err := drawing.Draw(mermaid.Parse(source), title, zones)
	if err != nil {
		return chart{}
	}
	return chart{template.HTML(drawn.SVG), drawn.Width > halfAPage} // Draw has escaped every label.
}

var wordStart = regexp.MustCompile(`[A-Z]`)

var spelledOut = strings.NewReplacer("ws_", "web service ", "db_", "database ", "dicom_", "DICOM ", "ssl_", "", "html_", "HTML ", "_", " ")

// words spells out the name of a type, check or setting.
func words(name string) string {
	return spelledOut.Replace(strings.ToLower(wordStart.ReplaceAllString(name, " $0")))
}

const dateLayout = "2006-01-02 15:04"

func date(text string) string {
	at, err := instant.Parse(text)
	if err != nil {
		return text
	}
	return at.UTC().Format(dateLayout)
}

// Made returns when the report was made.
func (s *survey) Made() string { return s.Now.UTC().Format(dateLayout) }

// Scope names what the report is of.
func (s *survey) Scope() string {
	if s.Zone != "" && len(s.Zones) == 1 {
		return "Zone " + s.Zones[0].String()
	}
	if s.find("otherZones") != nil {
		return "The zones that " + s.User + " can read"
	}
	return "The whole site"
}

// CountEndpoints counts those of which Secured says the given word.
func (s *survey) CountEndpoints(secured string) (count int) {
	for _, e := range s.Endpoints {
		if e.Secured() == secured {
			count++
		}
	}
	return count
}

// Address is an endpoint's in one text.
func (e endpoint) Address() string {
	if e.FilePath != "" {
		return e.FilePath
	}
	if e.Host == "" && e.Direction == "connect" {
		e.Host = "(unknown host)"
	}
	return analysis.AddressWords(e.Host, e.Port, e.AETitle)
}

// Settings says a channel's error handling, but for what is left to QIE's defaults.
func (c *channel) Settings() (settings []string) {
	for _, name := range slices.Sorted(maps.Keys(c.ErrorHandling)) {
		switch value := c.ErrorHandling[name].(type) {
		case bool:
			settings = append(settings, words(name)+": "+yesOrNo(&value))
		case float64:
			settings = append(settings, fmt.Sprintf("%s: %.0f", words(name), value))
		}
	}
	return settings
}

// changeGroup is one change, or the objects that were added to a zone at one time.
type changeGroup struct {
	change
	Objects []Named
}

// ChangeGroups keeps a first import from filling pages.
func (s *survey) ChangeGroups() (groups []changeGroup) {
	for _, each := range s.Changes {
		i := slices.IndexFunc(groups, func(g changeGroup) bool {
			return each.Change == "added" && g.Change == each.Change && date(g.At) == date(each.At) && g.Zone == each.Zone
		})
		if i < 0 {
			i, groups = len(groups), append(groups, changeGroup{change: each})
		}
		groups[i].Objects = append(groups[i].Objects, each.Owner())
	}
	return groups
}

// EndpointsByZone puts a zone's connections beside its channels.
func (s *survey) EndpointsByZone() []endpoint {
	return slices.SortedStableFunc(slices.Values(s.Endpoints), func(a, b endpoint) int { return strings.Compare(a.Zone.ID, b.Zone.ID) })
}

// FindingsByCheck puts those of one kind together.
func (s *survey) FindingsByCheck() []finding {
	return slices.SortedStableFunc(slices.Values(s.Findings), func(a, b finding) int { return strings.Compare(a.Check, b.Check) })
}

// CachePartners joins the keys that a channel shares with one other object in one way.
func (c *channel) CachePartners() (partners []link) {
	for _, each := range c.SharedCache {
		i := slices.IndexFunc(partners, func(p link) bool {
			return p.Named == each.Named && p.Access == each.Access && p.Certainty == each.Certainty
		})
		if i < 0 {
			partners = append(partners, each)
		} else {
			partners[i].Key += ", " + each.Key
		}
	}
	return partners
}
