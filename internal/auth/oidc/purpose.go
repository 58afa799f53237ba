package oidc

import (
	"cmp"
	"slices"
	"strings"

	"qie-mcp/internal/text/doc"
)

// identityScopes ask for facts about the user, not for access to an API. Providers often leave them
// out of an access token.
var identityScopes = []string{"openid", "profile", "email", "address", "phone", "offline_access", "allatclaims"}

func isAPIScope(scope string) bool { return !slices.Contains(identityScopes, scope) }

// shortScope drops the API's URI, which Entra ID and AD FS want in a request and leave out of a token.
func shortScope(scope string) string {
	if !strings.Contains(scope, ":") {
		return scope
	}
	return scope[strings.LastIndexByte(scope, '/')+1:]
}

func notAnAccessToken() *Refusal {
	return refuse("the token is not an access token, but an ID token or the like", "Send the access_token of the provider's answer.")
}

// checkPurpose accepts only what shows itself to be an access token, by its type or by its scope.
// The provider signs ID and logout tokens with the same keys, and they pass through browsers and logs.
func (c Config) checkPurpose(headerType string, claims doc.Value) *Refusal {
	has := func(name string) bool { return claims.Get(name).Kind != doc.Null }
	// RFC 9068 states the type in the header. Keycloak and Amazon Cognito use claims.
	headerType = strings.TrimPrefix(strings.ToLower(headerType), "application/")
	claimedType := strings.ToLower(cmp.Or(claims.Get("typ").Text, claims.Get("token_use").Text))
	isTyped := headerType == "at+jwt" || claimedType == "bearer" || claimedType == "access"
	scopes, _ := names(claims.Get("scp"))
	more, _ := names(claims.Get("scope"))
	granted := strings.Fields(strings.Join(append(scopes, more...), " "))
	switch {
	case strings.HasSuffix(headerType, "+jwt") && headerType != "at+jwt", has("events"),
		slices.Contains([]string{"id", "logout", "refresh", "offline"}, claimedType),
		!isTyped && (has("nonce") || has("at_hash") || has("c_hash")):
		return notAnAccessToken()
	case !isTyped && (len(granted) == 0 || c.Scope == "" && mayBeForItsClient(claims, granted)):
		return refuse("the token has no type or scope that tells it from an ID token",
			"Send the access token. If this is it, define a scope for this server at the provider, and give it as --oidc-scope.")
	}
	required := c.Scopes()
	hasAPIScope := slices.ContainsFunc(required, isAPIScope)
	for _, scope := range required {
		if (isAPIScope(scope) || !hasAPIScope) && !slices.Contains(granted, scope) && !slices.Contains(granted, shortScope(scope)) {
			refusal := refuse("the token lacks the scope "+scope, "It grants %q. Let the client have the scope at the provider, or change --oidc-scope.", granted)
			refusal.Code = InsufficientScope
			return refusal
		}
	}
	return nil
}

// mayBeForItsClient reports whether a token could be an ID token that repeats its scopes. The audience
// of one is the client that asked for it.
func mayBeForItsClient(claims doc.Value, granted []string) bool {
	client := cmp.Or(claims.Get("azp").Text, claims.Get("client_id").Text, claims.Get("cid").Text, claims.Get("appid").Text)
	audiences, _ := names(claims.Get("aud"))
	return slices.Contains(audiences, client) || client == "" && !slices.ContainsFunc(granted, isAPIScope)
}
