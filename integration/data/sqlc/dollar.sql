-- name: AddNote :exec
INSERT INTO notes (id, body) VALUES ($1, $2);

-- name: GetNote :one
SELECT body FROM notes WHERE id = $1;

-- name: ListNotes :many
SELECT body FROM notes WHERE id > 0 ORDER BY id;
