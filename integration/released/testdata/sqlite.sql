CREATE TABLE sys_oper_log (title varchar(50), business_type int, method varchar(200), request_method varchar(10),
  operator_type int, oper_name varchar(50), dept_name varchar(50), oper_url varchar(255), oper_ip varchar(128), oper_location varchar(255),
  oper_param varchar(2000), json_result varchar(2000), status int, error_msg varchar(2000), oper_time timestamp NULL, cost_time bigint);
INSERT INTO sys_oper_log VALUES('用户管理',2,'users.Users.Rename()','PUT',1,'若依','研发部','/用户/7?a=1&token=***','192.0.2.1','广东 深圳','{"name":"张三 😀 \"𠮷\"","password":"***"}','{"name":"张三 😀 \"𠮷\"","password":"***"}',0,'','2027-01-03 12:11:02',0);
INSERT INTO sys_oper_log VALUES('角色管理',4,'','',2,'O''Bo','','','2001:db8::1','广东 深圳','[1,2]','',1,'没有权限','2027-01-03 12:11:02',0);
INSERT INTO sys_oper_log VALUES('Purge',9,'','',1,'','','','','','','',0,'','2027-01-03 12:11:02',0);
CREATE TABLE sys_logininfor (user_name varchar(50), ipaddr varchar(128), login_location varchar(255),
  browser varchar(50), os varchar(50), status char(1), msg varchar(255), login_time timestamp NULL);
INSERT INTO sys_logininfor VALUES('李四','2001:db8::1','广东 深圳','','','1','密码错误','2027-01-03 12:11:02');
INSERT INTO sys_logininfor VALUES('若依','192.0.2.1','广东 深圳','curl 8','','0','退出成功','2027-01-03 12:11:02');
CREATE TABLE weft_schema (
  component varchar(64) NOT NULL,
  version integer NOT NULL,
  PRIMARY KEY (component, version)
);
INSERT INTO weft_schema VALUES('audit',1);
INSERT INTO weft_schema VALUES('ruoyi',1);
INSERT INTO weft_schema VALUES('mark',1);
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
INSERT INTO weft_audit VALUES('shop',X'01a2d9be63a37da9bd3ab6a999990281','2027-01-03 04:11:02.947854',58840,0,2,1,0,'192.0.2.1','用户管理','users.Users.Rename','7','若依','研发部','甲公司','PUT','/用户/7?a=1&token=***','广东 深圳','curl/8','r-1','{"name":"张三 😀 \"𠮷\"","password":"***"}','{"name":"张三 😀 \"𠮷\"","password":"***"}','');
INSERT INTO weft_audit VALUES('shop',X'01a2d9be63a37ef5b1d4e79bfffec3ef','2027-01-03 04:11:02.947935',3216,0,4,2,1,'2001:db8::1','角色管理','','8','O''Bo','','acme','','','广东 深圳','','','[1,2]','','没有权限');
INSERT INTO weft_audit VALUES('shop',X'01a2d9be63a37f339753f63b2b29beb0','2027-01-03 04:11:02.947950',1893,1,0,0,1,'2001:db8::1','login','','','李四','','acme','','','广东 深圳','','','','','密码错误');
INSERT INTO weft_audit VALUES('shop',X'01a2d9be63a471b2b3cc95496caacb70','2027-01-03 04:11:02.948106',130,2,0,0,0,'192.0.2.1','logout','','7','若依','研发部','甲公司','PUT','/用户/7','广东 深圳','curl/8','r-1','','','');
INSERT INTO weft_audit VALUES('shop',X'01a2d9be63a471dba4d5614f9b5f967b','2027-01-03 04:11:02.948116',120,0,9,1,0,'','Purge','','','','','','','','','','','','','');
CREATE TABLE weft_ruoyi_receipt (
  id blob NOT NULL PRIMARY KEY,
  landed_unix bigint NOT NULL
) WITHOUT ROWID;
INSERT INTO weft_ruoyi_receipt VALUES(X'01a2d9be63a37da9bd3ab6a999990281',1798949462);
INSERT INTO weft_ruoyi_receipt VALUES(X'01a2d9be63a37ef5b1d4e79bfffec3ef',1798949462);
INSERT INTO weft_ruoyi_receipt VALUES(X'01a2d9be63a37f339753f63b2b29beb0',1798949462);
INSERT INTO weft_ruoyi_receipt VALUES(X'01a2d9be63a471b2b3cc95496caacb70',1798949462);
INSERT INTO weft_ruoyi_receipt VALUES(X'01a2d9be63a471dba4d5614f9b5f967b',1798949462);
CREATE TABLE weft_mark (
  name varchar(64) NOT NULL,
  mark bigint NOT NULL,
  PRIMARY KEY (name)
);
INSERT INTO weft_mark VALUES('shop/timing1:8~ion/released.Chores.Report#BL743BZHPU4IINI7CMLCZK',1799035866295711);
INSERT INTO weft_mark VALUES('shop/job1:gith~ion/released.Chores.Report#DSQLPRLL5NIUQBT6I7UOPI',1798949466296000);
INSERT INTO weft_mark VALUES('shop/timing1:50000000,0,0:poll#BUZU3GZE7BA6UB7ODGNXA6',1798949468047862);
INSERT INTO weft_mark VALUES('shop/job1:poll#LYJL2UPPIINXJ2S24GJIB5',-1798949466308000);
INSERT INTO weft_mark VALUES('shop/timing1:0,86400000000000,0:清理#HLMNTZ2LK7TPHOPUAD7Q5E',1799035866300000);
INSERT INTO weft_mark VALUES('shop/job1:清理#5XF5SDSFJNQVJQB3MRWAZ4',1798949466300000);
CREATE TABLE shedlock (
  name varchar(64) NOT NULL,
  lock_until timestamp NOT NULL,
  locked_at timestamp NOT NULL,
  locked_by varchar(255) NOT NULL,
  PRIMARY KEY (name)
);
INSERT INTO shedlock VALUES('shop:github.co~ation/released.Chores.Poll#3E4AXFMU7YFU3TNP3XHYU7','2027-01-03 04:11:06.299000','2027-01-03 04:11:06.299000','vm:weft1:33b6c36bd60cdc2b80aa1090576e9d36');
INSERT INTO shedlock VALUES('shop:github.co~ion/released.Chores.Report#33QH6AAOOKVGJZVF7JQYB4','2027-01-03 04:11:06.299000','2027-01-03 04:11:06.299000','vm:weft1:c5c5d0ac8a229c0884245eb24a030724');
INSERT INTO shedlock VALUES('shop:github.co~tion/released.Chores.Purge#5ZNGRTNWFDL7QDSSU5YSZI','2027-01-03 04:11:06.300000','2027-01-03 04:11:06.300000','vm:weft1:d3b24a5feee506b40020d625490d4a1a');
INSERT INTO shedlock VALUES('shop:github.co~on/released.Chores.Rebuild#BJJ6V62NIGSV5XP6JFQ4ZG','2027-01-04 04:11:06.308000','2027-01-03 04:11:06.308000','vm:weft1:4850649d89cc5671ab4a752ba03908ca');
INSERT INTO shedlock VALUES('订单-1','2027-01-04 04:11:06.309000','2027-01-03 04:11:06.309000','vm:weft1:158b4b4dcfd54e4431dc115f56e50658');
INSERT INTO shedlock VALUES('订单-2','2027-01-03 04:11:06.311000','2027-01-03 04:11:06.310000','vm:weft1:566be68708f6e124008f1130a0540349');
INSERT INTO shedlock VALUES('mail','2027-01-04 04:11:06.313000','2027-01-03 04:11:06.312000','vm:weft1:9c379a65be80df49d3a484f289b54650');
CREATE INDEX weft_audit_user_id ON weft_audit (user_id, app, id) WHERE user_id <> '';
CREATE INDEX weft_audit_user_name ON weft_audit (user_name, app, id) WHERE user_name <> '';
CREATE INDEX weft_audit_tenant ON weft_audit (tenant, app, id) WHERE tenant <> '';
CREATE INDEX weft_audit_title ON weft_audit (title, app, id) WHERE title <> '';
CREATE INDEX weft_audit_status ON weft_audit (status, action, kind, app, id);
