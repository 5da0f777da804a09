CREATE TABLE weft_schema (
  component varchar(64) NOT NULL,
  version integer NOT NULL,
  PRIMARY KEY (component, version)
);
INSERT INTO weft_schema VALUES('audit',1);
INSERT INTO weft_schema VALUES('ruoyi',1);
CREATE TABLE weft_audit (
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
INSERT INTO weft_audit VALUES('shop',X'019b7ca98c8870188000000000000001','2026-01-02 03:04:05.000006',1234567,0,2,1,1,'192.0.2.1','用户管理','users.Users.Rename','7','若依','研发','acme','PUT','/users/7','深圳','curl/8','r-1','{"name":"😀"}','null','taken');
CREATE TABLE weft_ruoyi_receipt (
  id blob NOT NULL PRIMARY KEY,
  landed_unix bigint NOT NULL
) WITHOUT ROWID;
INSERT INTO weft_ruoyi_receipt VALUES(X'019b7ca98c8870188000000000000001',1798879440);
CREATE INDEX weft_audit_user_id ON weft_audit (user_id, app, id) WHERE user_id <> '';
CREATE INDEX weft_audit_user_name ON weft_audit (user_name, app, id) WHERE user_name <> '';
CREATE INDEX weft_audit_tenant ON weft_audit (tenant, app, id) WHERE tenant <> '';
CREATE INDEX weft_audit_title ON weft_audit (title, app, id) WHERE title <> '';
CREATE INDEX weft_audit_status ON weft_audit (status, action, kind, app, id);
