package scenario

import "testing"

// The expected values are the `uri` attributes that Airflow 2.10.0 and 3.1.8 return.
func TestNormalizeAssetURI(t *testing.T) {
	for _, test := range []struct{ uri, airflow2, airflow3 string }{
		{"sales/", "sales/", "sales/"},
		{"s3://example/sales//", "s3://example/sales", "s3://example/sales"},
		{"s3://example", "s3://example/", "s3://example/"},
		{"S3://Example/Sales", "s3://Example/Sales", "s3://Example/Sales"},
		{"s3://me@example/a", "s3://example/a", "s3://me@example/a"},
		{"s3://me:secret@example/a", "s3://example/a", "s3://example/a"},
		{"s3://example/a?z=1&b=2&b=10&empty=#part", "s3://example/a?b=10&b=2&z=1", "s3://example/a?b=10&b=2&z=1"},
		{"s3://example/a?q=a%20b/c&p=100%", "s3://example/a?p=100%25&q=a+b%2Fc", "s3://example/a?p=100%25&q=a+b%2Fc"},
		{"x-team://a/b/", "x-team://a/b/", "x-team://a/b/"},
		{"file:/tmp/a/", "file:///tmp/a", "file:///tmp/a"},
		{"file:///tmp/a", "file:///tmp/a", "file:///tmp/a"},
		{"db:sales/", "db:sales", "db:sales"},
		{"//host/a/", "//host/a/", "//host/a/"},
		{"2024:sales/", "2024:sales/", "2024:sales/"},
	} {
		for release, expected := range map[*Release]string{Airflow210: test.airflow2, Airflow31: test.airflow3} {
			if actual := release.NormalizeAssetURI(test.uri); actual != expected {
				t.Errorf("%s on %s: expected %s, got %s", test.uri, release.Name, expected, actual)
			}
		}
	}
}
