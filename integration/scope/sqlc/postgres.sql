-- name: List :many
SELECT id FROM orders
WHERE (sqlc.arg(all_rows)::boolean
  OR dept_id IN (SELECT json_array_elements_text(sqlc.arg(depts)::text::json)::bigint)
  OR user_id = sqlc.narg(owner)::text::bigint)
ORDER BY id;
