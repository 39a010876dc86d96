package scenario

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// GetAssetKey returns the identity of the asset constructed from text alone. Airflow 2 identifies a Dataset by its
// normalized URI. Airflow 3 also compares the name, which is text verbatim.
func (r *Release) GetAssetKey(text string) string {
	if r.AssetsHaveNames {
		return text
	}
	return r.NormalizeAssetURI(text)
}

// NormalizeAssetURI returns the `uri` attribute of Dataset(uri) or Asset(uri=uri): a lowercase scheme, a sorted query,
// and no credentials, trailing slash or fragment. Text without a scheme, or with an "x-" scheme, is returned unchanged.
// The rules that providers add for their own schemes, such as default ports, are not applied.
func (r *Release) NormalizeAssetURI(uri string) string {
	scheme, remainder := splitScheme(uri)
	if scheme == "" || strings.HasPrefix(scheme, "x-") {
		return uri
	}
	remainder, _, _ = strings.Cut(remainder, "#")
	path, query, _ := strings.Cut(remainder, "?")
	authority := ""
	if strings.HasPrefix(path, "//") {
		authority, _, _ = strings.Cut(path[2:], "/")
		path = path[2+len(authority):]
	}
	if index := strings.LastIndex(authority, "@"); index >= 0 {
		// Airflow 3 keeps a user name that has no password.
		_, password, _ := strings.Cut(authority[:index], ":")
		if password != "" || !r.AssetURIKeepsUserName {
			authority = authority[index+1:]
		}
	}
	path = cmp.Or(strings.TrimRight(path, "/"), "/")
	if authority != "" || strings.HasPrefix(path, "//") || scheme == "file" && path[0] == '/' {
		path = "//" + authority + path
	}
	return strings.TrimSuffix(scheme+":"+path+"?"+sortQuery(query), "?")
}

// splitScheme returns the lowercase scheme of uri and the text after its colon. The scheme is empty if uri has none.
func splitScheme(uri string) (scheme, remainder string) {
	scheme, remainder, found := strings.Cut(strings.TrimLeft(uri, " "), ":")
	scheme = strings.ToLower(scheme)
	if !found || scheme < "a" || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+-.") != "" {
		return "", uri
	}
	return scheme, remainder
}

// sortQuery sorts and re-encodes the parameters of query, and drops those without a value.
func sortQuery(query string) string {
	var parameters [][]string
	for field := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(field, "=")
		if value != "" {
			parameters = append(parameters, []string{decodeQueryText(name), decodeQueryText(value)})
		}
	}
	slices.SortFunc(parameters, slices.Compare)
	fields := make([]string, len(parameters))
	for i, parameter := range parameters {
		fields[i] = encodeQueryText(parameter[0]) + "=" + encodeQueryText(parameter[1])
	}
	return strings.Join(fields, "&")
}

func decodeQueryText(text string) string {
	segments := strings.Split(strings.ReplaceAll(text, "+", " "), "%")
	decoded := []byte(segments[0])
	for _, segment := range segments[1:] {
		code, err := strconv.ParseUint(segment[:min(2, len(segment))], 16, 8)
		if err != nil || len(segment) < 2 {
			decoded = append(append(decoded, '%'), segment...)
		} else {
			decoded = append(append(decoded, byte(code)), segment[2:]...)
		}
	}
	return strings.ToValidUTF8(string(decoded), "\uFFFD")
}

func encodeQueryText(text string) string {
	const hexDigits = "0123456789ABCDEF"
	var encoded []byte
	for _, c := range []byte(text) {
		switch {
		case c == ' ':
			encoded = append(encoded, '+')
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', strings.IndexByte("_.-~", c) >= 0:
			encoded = append(encoded, c)
		default:
			encoded = append(encoded, '%', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return string(encoded)
}
