CREATE TABLE public.weft_audit (
    app text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    duration_ns bigint NOT NULL,
    kind smallint NOT NULL,
    action smallint NOT NULL,
    operator smallint NOT NULL,
    status smallint NOT NULL,
    address text NOT NULL,
    title text NOT NULL COLLATE pg_catalog."C",
    method text NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    user_name text NOT NULL COLLATE pg_catalog."C",
    department text NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    http_method text NOT NULL,
    path text NOT NULL,
    location text NOT NULL,
    user_agent text NOT NULL,
    request_id text NOT NULL,
    args text NOT NULL,
    result text NOT NULL,
    error text NOT NULL
);
CREATE TABLE public.weft_ruoyi_receipt (
    id uuid NOT NULL,
    landed_unix bigint NOT NULL
);
CREATE TABLE public.weft_schema (
    component character varying(64) NOT NULL,
    version integer NOT NULL
);
INSERT INTO public.weft_audit VALUES ('shop', '019b7ca9-8c88-7018-8000-000000000001', '2026-01-02 03:04:05.000006+00', 1234567, 0, 2, 1, 1, '192.0.2.1', '用户管理', 'users.Users.Rename', '7', '若依', '研发', 'acme', 'PUT', '/users/7', '深圳', 'curl/8', 'r-1', '{"name":"😀"}', 'null', 'taken');
INSERT INTO public.weft_ruoyi_receipt VALUES ('019b7ca9-8c88-7018-8000-000000000001', 1798879439);
INSERT INTO public.weft_schema VALUES ('audit', 1);
INSERT INTO public.weft_schema VALUES ('ruoyi', 1);
ALTER TABLE ONLY public.weft_audit
    ADD CONSTRAINT weft_audit_pkey PRIMARY KEY (app, id);
ALTER TABLE ONLY public.weft_ruoyi_receipt
    ADD CONSTRAINT weft_ruoyi_receipt_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.weft_schema
    ADD CONSTRAINT weft_schema_pkey PRIMARY KEY (component, version);
CREATE INDEX weft_audit_status ON public.weft_audit USING btree (status, action, kind, app, id);
CREATE INDEX weft_audit_tenant ON public.weft_audit USING btree (tenant, app, id) WHERE (tenant <> ''::text);
CREATE INDEX weft_audit_title ON public.weft_audit USING btree (title, app, id) WHERE (title <> ''::text);
CREATE INDEX weft_audit_user_id ON public.weft_audit USING btree (user_id, app, id) WHERE (user_id <> ''::text);
CREATE INDEX weft_audit_user_name ON public.weft_audit USING btree (user_name, app, id) WHERE (user_name <> ''::text);
