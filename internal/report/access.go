package report

import (
	"math"
	"slices"
	"strings"

	"qie-mcp/internal/visibility/review"
)

// zoneAccess is some users who can all read the same in one zone.
type zoneAccess struct {
	Zone string
	rights
	Users []string
}

type rights struct {
	Objects, Readable, Scripts, Content int
	Omitted                             string
}

// gatherAccess is for a user whom the policy shows every zone, and the list of users. It tells only of those users.
func (s *survey) gatherAccess() error {
	if s.find("otherZones") != nil {
		return nil
	}
	isListed := map[string]bool{}
	err := s.pages("who can read what", "list_objects", arguments{"type": "user", "pageSize": math.MaxInt32}, func(page *result) bool {
		for _, user := range page.Items {
			isListed[user.Name] = true
		}
		return true
	})
	if isRefusal(err) {
		return nil
	} else if err != nil {
		return err
	}
	s.Progress("who can read what", 0, 1)
	users, err := s.server.Access(s.ctx)
	byZone := map[string][]zoneAccess{}
	for _, user := range slices.DeleteFunc(users, func(user review.UserAccess) bool { return !isListed[user.User] }) {
		for _, z := range user.Zones {
			held := rights{z.Objects, z.Counts[review.Read], z.Counts[review.Scripts], z.Counts[review.Content], strings.Join(z.Omitted, ", ")}
			rows := byZone[z.ZoneID]
			if i := slices.IndexFunc(rows, func(row zoneAccess) bool { return row.rights == held }); i >= 0 {
				rows[i].Users = append(rows[i].Users, user.User)
			} else if held.Readable > 0 {
				byZone[z.ZoneID] = append(rows, zoneAccess{rights: held, Users: []string{user.User}})
			}
		}
	}
	for _, z := range s.Zones {
		for _, row := range byZone[z.ID] {
			row.Zone = z.String()
			s.Access = append(s.Access, row)
		}
	}
	return err
}
