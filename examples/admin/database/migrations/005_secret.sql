-- The demo's passwords and tokens, of which only digests are kept.
CREATE TABLE secret (
	digest  TEXT PRIMARY KEY,
	user_id BIGINT NOT NULL REFERENCES sys_user,
	expires BIGINT NOT NULL -- in Unix seconds
);
CREATE INDEX secret_expires ON secret (expires);
