CREATE TABLE IF NOT EXISTS weft_audit (
  app text NOT NULL,
  id blob NOT NULL,
  occurred_at text NOT NULL,
  duration_ns bigint NOT NULL,
  kind smallint NOT NULL,
  action smallint NOT NULL,
  operator smallint NOT NULL,
  status smallint NOT NULL,
  address text NOT NULL,
  title text NOT NULL,
  method text NOT NULL,
  user_id text NOT NULL,
  user_name text NOT NULL,
  department text NOT NULL,
  tenant text NOT NULL,
  http_method text NOT NULL,
  path text NOT NULL,
  location text NOT NULL,
  user_agent text NOT NULL,
  request_id text NOT NULL,
  args text NOT NULL,
  result text NOT NULL,
  error text NOT NULL,
  PRIMARY KEY (app, id)
);
CREATE INDEX IF NOT EXISTS weft_audit_user_id ON weft_audit (user_id, app, id) WHERE user_id <> '';
CREATE INDEX IF NOT EXISTS weft_audit_user_name ON weft_audit (user_name, app, id) WHERE user_name <> '';
CREATE INDEX IF NOT EXISTS weft_audit_tenant ON weft_audit (tenant, app, id) WHERE tenant <> '';
CREATE INDEX IF NOT EXISTS weft_audit_title ON weft_audit (title, app, id) WHERE title <> '';
CREATE INDEX IF NOT EXISTS weft_audit_status ON weft_audit (status, action, kind, app, id);
