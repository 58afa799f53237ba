package visibility_test

import (
	"fmt"
	"testing"

	"qie-mcp/internal/analysis/compare"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/testkit/memsite"
	"qie-mcp/internal/visibility"
)

func TestChangingADifferenceReachesNoLaterCall(t *testing.T) {
	site := memsite.Open(t, memsite.Object(catalog.Channel, "a", ""), memsite.Object(catalog.Channel, "b", `"dbConnection":{"id":"db"}`),
		memsite.Object(catalog.DBConnection, "db", ""))
	compareAndSpoil := func() (seen string) {
		query := visibility.CompareQuery{Type: catalog.Channel, ID: "a", WithID: "b"}
		_, err := site.View(admin).Compare(t.Context(), query, func(_ visibility.Subject, differences []compare.Difference) {
			seen = fmt.Sprint(differences)
			last := &differences[len(differences)-1]
			last.Path, last.Targets[0].Name, last.After.Fields[0].Name = "spoiled", "spoiled", "spoiled"
		})
		if err != nil || seen == "" {
			t.Fatalf("no differences: %v", err)
		}
		return seen
	}
	if first, second := compareAndSpoil(), compareAndSpoil(); first != second {
		t.Errorf("first %s\nthen %s", first, second)
	}
}
