package oidc

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"qie-mcp/internal/text/doc"
)

// clockSkew lets a token from a provider whose clock runs ahead work at once. Expiry gets no such grace.
const clockSkew = 30 * time.Second

// token is what is remembered of a verified one.
type token struct {
	Identity
	notBefore time.Time
	// keys verified it. Once they are replaced it must be verified again.
	keys *keySet
}

func (t *token) validAt(now time.Time) error {
	switch {
	case !now.Before(t.Expiry):
		return refuse("the token has expired, or has no expiry", "Get a new one. The settings are right.")
	case now.Add(clockSkew).Before(t.notBefore):
		return refuse("the token is not valid yet", "Set this machine's clock, or the provider's.")
	}
	return nil
}

// claim finds a claim by its name or else by a path with dots, such as Keycloak's realm_access.roles.
func claim(claims doc.Value, name string) doc.Value {
	if value, exists := claims.Lookup(name); exists {
		return value
	}
	for step := range strings.SplitSeq(name, ".") {
		claims = claims.Get(step)
	}
	return claims
}

// names reads one string or a list of them: providers send both.
func names(value doc.Value) (texts []string, isValid bool) {
	items := value.Items
	if value.Kind != doc.List && value.Kind != doc.Null {
		items = []doc.Value{value}
	}
	for _, item := range items {
		if item.Kind != doc.String {
			return nil, false
		}
		texts = append(texts, item.Text)
	}
	return texts, true
}

// date is zero for an absent claim.
func date(value doc.Value) (t time.Time, isValid bool) {
	seconds, err := strconv.ParseFloat(value.Text, 64)
	if err != nil || !(seconds >= 0 && seconds < 1<<40) {
		return time.Time{}, value.Kind == doc.Null
	}
	return time.Unix(int64(seconds), 0), true
}

// graphAudiences are what Entra ID issues a token for when a client names no scope of ours.
var graphAudiences = []string{"00000003-0000-0000-c000-000000000000", "https://graph.microsoft.com", "https://graph.microsoft.com/"}

func (c Config) checkParties(claims doc.Value, tokenIssuer string) error {
	const otherIssuer, otherAudience = "the token is from a different provider", "the token is for another audience"
	issuer := claims.Get("iss").Text
	audiences, _ := names(claims.Get("aud"))
	isOurs := slices.Contains(audiences, c.Audience)
	switch {
	case !isOurs && len(audiences) == 1 && slices.Contains(graphAudiences, audiences[0]):
		return refuse(otherAudience, "It is for Microsoft Graph. Set --oidc-scope to the API's scope in full, so that clients ask for it.")
	case issuer == tokenIssuer:
	case issuer == c.Issuer:
		return notAnAccessToken()
	case strings.HasPrefix(issuer, "https://sts.windows.net/"):
		return refuse(otherIssuer, "It is a v1 token of Entra ID. Set requestedAccessTokenVersion to 2 in the manifest of the API's registration.")
	default:
		return refuse(otherIssuer, "Its issuer is %q, not %q. If that is your provider, give it as --oidc-issuer.", issuer, tokenIssuer)
	}
	if !isOurs {
		return refuse(otherAudience, "It is for %q, not %q. Have the provider add this server's audience or, if the token's stands for "+
			"this server alone, give it as --oidc-audience.", audiences, c.Audience)
	}
	return nil
}

func (c Config) readClaims(headerType string, claims doc.Value) (*token, *Refusal) {
	if refusal := c.checkPurpose(headerType, claims); refusal != nil {
		return nil, refusal
	}
	subject, verified := claim(claims, c.UserClaim), claims.Get("email_verified")
	expiry, _ := date(claims.Get("exp"))
	notBefore, hasStart := date(claims.Get("nbf"))
	groups, areNames := names(claim(claims, c.GroupsClaim))
	switch {
	case subject.Kind != doc.String || subject.Text == "":
		return nil, refuse("the token has no "+strconv.Quote(c.UserClaim)+" claim", "Give --oidc-user-claim a claim that names the user and that users cannot edit.")
	case !hasStart:
		return nil, refuse(`the token's "nbf" claim is not a time`, "Have the provider send it in seconds since 1970.")
	case !areNames:
		return nil, refuse("the token's "+strconv.Quote(c.GroupsClaim)+" claim is not a list of names", "Give --oidc-groups-claim a claim that is.")
	case c.leavesOutGroups(claims):
		// Read as no groups, the token would get past a rule that hides by group.
		return nil, refuse("the user is in too many groups, and the provider left them out of the token",
			"Have it send only the groups assigned to the application, or use app roles with --oidc-groups-claim roles.")
	case c.UserClaim == "email" && verified.Kind != doc.Null && verified.Text != "true":
		return nil, refuse("the token's email address is not verified", "Verify it with the provider, or give --oidc-user-claim another claim.")
	case claims.Get("cnf").Kind != doc.Null:
		return nil, refuse("the token is bound to a key, and only bearer tokens are supported", "Turn off DPoP and certificate binding for the client.")
	}
	return &token{Identity: Identity{Subject: subject.Text, Groups: groups, Expiry: expiry}, notBefore: notBefore}, nil
}

// leavesOutGroups reports whether a token points elsewhere for its groups, as Entra ID's do above 200.
// Entra ID can also send groups under another claim, which is then absent.
func (c Config) leavesOutGroups(claims doc.Value) bool {
	isElsewhere := func(name string) bool { return claims.Get("_claim_names").Get(name).Kind != doc.Null }
	hasOverage := isElsewhere("groups") || strings.EqualFold(claims.Get("hasgroups").Text, "true")
	return isElsewhere(c.GroupsClaim) || hasOverage && (c.GroupsClaim == "groups" || claim(claims, c.GroupsClaim).Kind == doc.Null)
}
