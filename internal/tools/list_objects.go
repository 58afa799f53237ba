package tools

import (
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

type objectList struct {
	Items      []shownZone `json:"items"`
	NextCursor string      `json:"nextCursor,omitzero"`
}

var listObjects = &Tool{
	Name:  "list_objects",
	Title: "List objects",
	Description: "Lists the ids and names of one type's objects, by name. Start with type zone: every type but zone, user, role " +
		"and system_config needs a zoneId. Read one with get_object. To find an object by name in any zone, use search.",
	Params: []Param{typeParam, {Name: "zoneId", Type: catalog.String}, pageSizeParam, cursorParam},
	Output: schemaFor[objectList](),
	run:    runListObjects,
}

func runListObjects(c *call) ([]byte, error) {
	t, zone := catalog.Type(c.args.text("type")), c.args.text("zoneId")
	switch {
	case t.InZone() && zone == "":
		return nil, invalidArgument("zoneId is required for type %s. It takes the id of a zone: list type zone first.", t)
	case !t.InZone() && zone != "":
		return nil, zoneDoesNotApply(t)
	}
	zoneID, err := c.view.RequireList(t, zone)
	if err != nil {
		return nil, err
	}
	page, err := newPage[visibility.Named](c, defaultPageSize)
	if err != nil {
		return nil, err
	}
	for object := range c.view.List(page.from(visibility.Scope{Types: []catalog.Type{t}, ZoneID: zoneID})) {
		if !page.offer(0, object, object) {
			break
		}
	}
	if err := c.view.ListErr(); err != nil {
		return nil, err
	}
	objects, next := page.first(page.size)
	return encode(c, &objectList{each(objects, showListed), next})
}

func showListed(object visibility.Named) shownZone {
	ref := object.Show()
	item := shownZone{named: named{ref.ID, ref.Name}}
	if ref.Type == catalog.Zone {
		item.Environment = object.Environment()
	}
	return item
}
