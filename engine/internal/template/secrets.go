package template

import (
	"encoding/json"
	"slices"
	"strings"
)

// secretNameParts identify a credential. Like Airflow's log masking, they match any part of a name.
var secretNameParts = [...]string{
	"passw", "passphrase", "pwd", "secret", "token", "credential", "authorization", "apikey", "api_key", "access_key",
	"private_key", "keyfile", "connection_string", "webhook",
}

// IsSecretName reports whether a value called name is likely to be a credential, which a link must not contain.
func IsSecretName(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
	return slices.ContainsFunc(secretNameParts[:], func(part string) bool { return strings.Contains(name, part) })
}

// containsSecret reports whether m, or a member at any depth of its value, is a string with a secret name.
func containsSecret(m member) bool {
	var items []json.RawMessage
	if json.Unmarshal(m.value, &items) == nil {
		return slices.ContainsFunc(items, func(item json.RawMessage) bool { return containsSecret(member{m.key, item}) })
	}
	isString := strings.HasPrefix(string(m.value), `"`)
	return isString && IsSecretName(m.key) || slices.ContainsFunc(splitObject(m.value), containsSecret)
}
