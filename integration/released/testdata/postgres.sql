CREATE TABLE public.shedlock (
    name character varying(64) NOT NULL,
    lock_until timestamp without time zone NOT NULL,
    locked_at timestamp without time zone NOT NULL,
    locked_by character varying(255) NOT NULL
);
CREATE TABLE public.sys_logininfor (
    user_name character varying(50),
    ipaddr character varying(128),
    login_location character varying(255),
    browser character varying(50),
    os character varying(50),
    status character(1),
    msg character varying(255),
    login_time timestamp without time zone
);
CREATE TABLE public.sys_oper_log (
    title character varying(50),
    business_type integer,
    method character varying(200),
    request_method character varying(10),
    operator_type integer,
    oper_name character varying(50),
    dept_name character varying(50),
    oper_url character varying(255),
    oper_ip character varying(128),
    oper_location character varying(255),
    oper_param character varying(2000),
    json_result character varying(2000),
    status integer,
    error_msg character varying(2000),
    oper_time timestamp without time zone,
    cost_time bigint
);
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
CREATE TABLE public.weft_mark (
    name character varying(64) NOT NULL,
    mark bigint NOT NULL
);
CREATE TABLE public.weft_ruoyi_receipt (
    id uuid NOT NULL,
    landed_unix bigint NOT NULL
);
CREATE TABLE public.weft_schema (
    component character varying(64) NOT NULL,
    version integer NOT NULL
);
INSERT INTO public.shedlock VALUES ('shop:github.co~ion/released.Chores.Report#33QH6AAOOKVGJZVF7JQYB4', '2027-01-03 04:11:04.146', '2027-01-03 04:11:04.143', 'vm:weft1:f4e3e1bf1f06c2ca60d7a7f997b65b32');
INSERT INTO public.shedlock VALUES ('shop:github.co~tion/released.Chores.Purge#5ZNGRTNWFDL7QDSSU5YSZI', '2027-01-03 04:11:04.154', '2027-01-03 04:11:04.147', 'vm:weft1:a87c73fe80dc25b2c32b27b9b89e1cfb');
INSERT INTO public.shedlock VALUES ('shop:github.co~ation/released.Chores.Poll#3E4AXFMU7YFU3TNP3XHYU7', '2027-01-03 04:11:04.162', '2027-01-03 04:11:04.151', 'vm:weft1:1ef8f8056ed20e42ad1ac97ad076d7e1');
INSERT INTO public.shedlock VALUES ('shop:github.co~on/released.Chores.Rebuild#BJJ6V62NIGSV5XP6JFQ4ZG', '2027-01-04 04:11:04.175', '2027-01-03 04:11:04.174', 'vm:weft1:81e68161f67bd5d9a034b9132971159f');
INSERT INTO public.shedlock VALUES ('订单-1', '2027-01-04 04:11:04.176', '2027-01-03 04:11:04.175', 'vm:weft1:5d84b6ce7f1cf1be86b4d2d40fd5f0e2');
INSERT INTO public.shedlock VALUES ('订单-2', '2027-01-03 04:11:04.176', '2027-01-03 04:11:04.176', 'vm:weft1:d5c61905e34dd079bd2806c8db47e942');
INSERT INTO public.shedlock VALUES ('mail', '2027-01-04 04:11:04.183', '2027-01-03 04:11:04.177', 'vm:weft1:3b1a7bf0ff1e2d010e529064b362879c');
INSERT INTO public.sys_logininfor VALUES ('李四', '2001:db8::1', '广东 深圳', '', '', '1', '密码错误', '2027-01-03 12:11:02');
INSERT INTO public.sys_logininfor VALUES ('若依', '192.0.2.1', '广东 深圳', 'curl 8', '', '0', '退出成功', '2027-01-03 12:11:02');
INSERT INTO public.sys_oper_log VALUES ('Purge', 9, '', '', 1, '', '', '', '', '', '', '', 0, '', '2027-01-03 12:11:02', 0);
INSERT INTO public.sys_oper_log VALUES ('用户管理', 2, 'users.Users.Rename()', 'PUT', 1, '若依', '研发部', '/用户/7?a=1&token=***', '192.0.2.1', '广东 深圳', '{"name":"张三 😀 \"𠮷\"","password":"***"}', '{"name":"张三 😀 \"𠮷\"","password":"***"}', 0, '', '2027-01-03 12:11:02', 0);
INSERT INTO public.sys_oper_log VALUES ('角色管理', 4, '', '', 2, 'O''Bo', '', '', '2001:db8::1', '广东 深圳', '[1,2]', '', 1, '没有权限', '2027-01-03 12:11:02', 0);
INSERT INTO public.weft_audit VALUES ('shop', '01a2d9be-63a3-7da9-bd3a-b6a999990281', '2027-01-03 04:11:02.947854+00', 58840, 0, 2, 1, 0, '192.0.2.1', '用户管理', 'users.Users.Rename', '7', '若依', '研发部', '甲公司', 'PUT', '/用户/7?a=1&token=***', '广东 深圳', 'curl/8', 'r-1', '{"name":"张三 😀 \"𠮷\"","password":"***"}', '{"name":"张三 😀 \"𠮷\"","password":"***"}', '');
INSERT INTO public.weft_audit VALUES ('shop', '01a2d9be-63a3-7ef5-b1d4-e79bfffec3ef', '2027-01-03 04:11:02.947935+00', 3216, 0, 4, 2, 1, '2001:db8::1', '角色管理', '', '8', 'O''Bo', '', 'acme', '', '', '广东 深圳', '', '', '[1,2]', '', '没有权限');
INSERT INTO public.weft_audit VALUES ('shop', '01a2d9be-63a3-7f33-9753-f63b2b29beb0', '2027-01-03 04:11:02.94795+00', 1893, 1, 0, 0, 1, '2001:db8::1', 'login', '', '', '李四', '', 'acme', '', '', '广东 深圳', '', '', '', '', '密码错误');
INSERT INTO public.weft_audit VALUES ('shop', '01a2d9be-63a4-71b2-b3cc-95496caacb70', '2027-01-03 04:11:02.948106+00', 130, 2, 0, 0, 0, '192.0.2.1', 'logout', '', '7', '若依', '研发部', '甲公司', 'PUT', '/用户/7', '广东 深圳', 'curl/8', 'r-1', '', '', '');
INSERT INTO public.weft_audit VALUES ('shop', '01a2d9be-63a4-71db-a4d5-614f9b5f967b', '2027-01-03 04:11:02.948116+00', 120, 0, 9, 1, 0, '', 'Purge', '', '', '', '', '', '', '', '', '', '', '', '', '');
INSERT INTO public.weft_mark VALUES ('shop/timing1:8~ion/released.Chores.Report#BL743BZHPU4IINI7CMLCZK', 1799035864127465);
INSERT INTO public.weft_mark VALUES ('shop/job1:gith~ion/released.Chores.Report#DSQLPRLL5NIUQBT6I7UOPI', 1798949464128546);
INSERT INTO public.weft_mark VALUES ('shop/job1:清理#5XF5SDSFJNQVJQB3MRWAZ4', 1798949464134550);
INSERT INTO public.weft_mark VALUES ('shop/timing1:0,86400000000000,0:清理#HLMNTZ2LK7TPHOPUAD7Q5E', 1799035864163158);
INSERT INTO public.weft_mark VALUES ('shop/job1:poll#LYJL2UPPIINXJ2S24GJIB5', -1798949464173190);
INSERT INTO public.weft_mark VALUES ('shop/timing1:50000000,0,0:poll#BUZU3GZE7BA6UB7ODGNXA6', 1798949467877165);
INSERT INTO public.weft_ruoyi_receipt VALUES ('01a2d9be-63a3-7f33-9753-f63b2b29beb0', 1798949462);
INSERT INTO public.weft_ruoyi_receipt VALUES ('01a2d9be-63a4-71b2-b3cc-95496caacb70', 1798949462);
INSERT INTO public.weft_ruoyi_receipt VALUES ('01a2d9be-63a4-71db-a4d5-614f9b5f967b', 1798949462);
INSERT INTO public.weft_ruoyi_receipt VALUES ('01a2d9be-63a3-7da9-bd3a-b6a999990281', 1798949462);
INSERT INTO public.weft_ruoyi_receipt VALUES ('01a2d9be-63a3-7ef5-b1d4-e79bfffec3ef', 1798949462);
INSERT INTO public.weft_schema VALUES ('audit', 1);
INSERT INTO public.weft_schema VALUES ('ruoyi', 1);
INSERT INTO public.weft_schema VALUES ('mark', 1);
ALTER TABLE ONLY public.shedlock
    ADD CONSTRAINT shedlock_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.weft_audit
    ADD CONSTRAINT weft_audit_pkey PRIMARY KEY (app, id);
ALTER TABLE ONLY public.weft_mark
    ADD CONSTRAINT weft_mark_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.weft_ruoyi_receipt
    ADD CONSTRAINT weft_ruoyi_receipt_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.weft_schema
    ADD CONSTRAINT weft_schema_pkey PRIMARY KEY (component, version);
CREATE INDEX weft_audit_status ON public.weft_audit USING btree (status, action, kind, app, id);
CREATE INDEX weft_audit_tenant ON public.weft_audit USING btree (tenant, app, id) WHERE (tenant <> ''::text);
CREATE INDEX weft_audit_title ON public.weft_audit USING btree (title, app, id) WHERE (title <> ''::text);
CREATE INDEX weft_audit_user_id ON public.weft_audit USING btree (user_id, app, id) WHERE (user_id <> ''::text);
CREATE INDEX weft_audit_user_name ON public.weft_audit USING btree (user_name, app, id) WHERE (user_name <> ''::text);
