-- name: AddNote :exec
INSERT INTO notes (id, body) VALUES (?, ?);

-- name: GetNote :one
SELECT body FROM notes WHERE id = ?;

-- name: ListNotes :many
SELECT body FROM notes WHERE id > 0 ORDER BY id;
