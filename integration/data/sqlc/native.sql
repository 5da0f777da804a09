-- name: AddNotes :batchexec
INSERT INTO notes (id, body) VALUES ($1, $2);

-- name: GetNotes :batchone
SELECT body FROM notes WHERE id = $1;

-- name: LoadNotes :copyfrom
INSERT INTO notes (id, body) VALUES ($1, $2);
