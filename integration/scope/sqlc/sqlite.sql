-- name: List :many
WITH scope AS (SELECT CAST(sqlc.arg(depts) AS text) AS depts)
SELECT orders.id FROM orders
WHERE (CAST(sqlc.arg(all_rows) AS boolean)
  OR dept_id IN (SELECT value FROM scope, json_each(scope.depts))
  OR user_id = CAST(sqlc.narg(owner) AS text))
ORDER BY orders.id;
