-- name: List :many
SELECT id FROM orders
WHERE (sqlc.arg(all_rows) = TRUE
  OR JSON_CONTAINS(sqlc.arg(depts), CAST(dept_id AS CHAR))
  OR user_id = CAST(sqlc.narg(owner) AS CHAR))
ORDER BY id;
