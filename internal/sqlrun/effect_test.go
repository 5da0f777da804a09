package sqlrun

import "testing"

func TestEffectOf(t *testing.T) {
	for want, statements := range map[Effect][]string{
		Reads: {
			"SELECT 1", " (select a from t) union (select b from u)", "/* delete */ SELECT count(*) FROM t -- into\n", "SELECT * FROM t FOR UPDATE;",
			"SELECT * FROM t FOR NO KEY UPDATE", "WITH x AS (SELECT 'update') SELECT * FROM x", "SELECT * FROM unnest($1)", "SELECT now()", "SHOW TABLES",
			"SELECT a + (b * 2), COALESCE(max(c), 0)::numeric(10, 2), CAST(d AS char(3)) FROM t JOIN u USING (id) WHERE (a, b) IN ((1, 2)) AND NOT EXISTS (SELECT 1)",
			"WITH RECURSIVE r(n) AS (VALUES (1)) SELECT row_number() OVER (PARTITION BY a), json_extract(b, '$') FROM r, unnest($1) u(id) WHERE n = ANY($2)",
		},
		ChangesRows: {"insert into t values (';')", "UPDATE t SET a = (SELECT 1);", "-- name: Remove\nDELETE FROM t"},
		Unknown: {
			"", "CALL pay(1)", "SELECT pay(1)", "SELECT * FROM pay(1)", "SELECT pay(id) FROM t", "SELECT 1 FROM t, billing.pay (t.id)", "SELECT nextval('s') FROM t", "SELECT 1; DELETE FROM t", "SELECT a INTO u FROM t", "TRUNCATE t",
			"WITH x AS (UPDATE t SET a = 1 RETURNING a) SELECT * FROM x", "REPLACE INTO t VALUES (1)", "EXPLAIN ANALYZE DELETE FROM t",
		},
	} {
		for _, statement := range statements {
			if got := EffectOf(statement); got != want {
				t.Errorf("%q has the effect %d, want %d", statement, got, want)
			}
		}
	}
}

func TestSavepoint(t *testing.T) {
	for _, c := range []struct {
		statement, name string
		rollback        bool
	}{{"SAVEPOINT Sp1", "sp1", false}, {"rollback to savepoint sp1;", "sp1", true}, {"RELEASE SAVEPOINT sp1", "", false}, {"SELECT savepoint", "", false}} {
		if name, rollback := Savepoint(c.statement); name != c.name || rollback != c.rollback {
			t.Errorf("%q gives %q and %t", c.statement, name, rollback)
		}
	}
}
