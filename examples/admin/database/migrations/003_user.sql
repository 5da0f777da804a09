-- RuoYi's tables, with only the columns that this service and scope/ruoyi read.
-- A status of '1' is disabled, and a del_flag of '2' deleted.

CREATE TABLE sys_dept (
	dept_id   BIGINT PRIMARY KEY,
	ancestors TEXT NOT NULL,
	dept_name TEXT NOT NULL,
	status    CHAR(1) NOT NULL DEFAULT '0',
	del_flag  CHAR(1) NOT NULL DEFAULT '0'
);
CREATE TABLE sys_user (
	user_id   INTEGER PRIMARY KEY AUTOINCREMENT,
	dept_id   BIGINT NOT NULL REFERENCES sys_dept,
	user_name TEXT NOT NULL UNIQUE,
	nick_name TEXT NOT NULL,
	status    CHAR(1) NOT NULL DEFAULT '0',
	del_flag  CHAR(1) NOT NULL DEFAULT '0'
);
CREATE INDEX sys_user_dept ON sys_user (dept_id);
CREATE TABLE sys_role (
	role_id    BIGINT PRIMARY KEY,
	role_key   TEXT NOT NULL,
	data_scope CHAR(1) NOT NULL,
	status     CHAR(1) NOT NULL DEFAULT '0',
	del_flag   CHAR(1) NOT NULL DEFAULT '0'
);
CREATE TABLE sys_menu (
	menu_id BIGINT PRIMARY KEY,
	perms   TEXT NOT NULL,
	status  CHAR(1) NOT NULL DEFAULT '0'
);
CREATE TABLE sys_user_role (user_id BIGINT REFERENCES sys_user, role_id BIGINT REFERENCES sys_role, PRIMARY KEY (user_id, role_id));
CREATE TABLE sys_role_menu (role_id BIGINT REFERENCES sys_role, menu_id BIGINT REFERENCES sys_menu, PRIMARY KEY (role_id, menu_id));
CREATE TABLE sys_role_dept (role_id BIGINT REFERENCES sys_role, dept_id BIGINT REFERENCES sys_dept, PRIMARY KEY (role_id, dept_id));

INSERT INTO sys_dept (dept_id, ancestors, dept_name) VALUES
	(100, '0', 'Head office'),
	(101, '0,100', 'Engineering'),
	(102, '0,100', 'Finance'),
	(103, '0,100,101', 'Support');

-- Their ids are 1 to 6.
INSERT INTO sys_user (dept_id, user_name, nick_name) VALUES
	(100, 'admin', '管理员'), -- user 1 needs no role to have every permission and row
	(102, 'auditor', '审计员'),
	(101, 'lead', '组长'),
	(101, 'manager', '经理'),
	(103, 'clerk', '职员'),
	(103, 'guest', '访客');

INSERT INTO sys_role (role_id, role_key, data_scope) VALUES
	(2, 'auditor', '2'), -- chosen departments
	(3, 'lead', '3'),    -- own department
	(4, 'manager', '4'), -- own department and below
	(5, 'clerk', '5');   -- own rows

INSERT INTO sys_menu (menu_id, perms) VALUES
	(1, 'system:user:list'), (2, 'system:user:query'), (3, 'system:user:edit'),
	(4, 'system:user:add'), (5, 'system:user:remove'), (6, 'system:notice:add'),
	(7, 'monitor:console:view'), (8, 'monitor:console:act');

INSERT INTO sys_user_role (user_id, role_id) VALUES (2, 2), (3, 3), (4, 4), (5, 5);
INSERT INTO sys_role_dept (role_id, dept_id) VALUES (2, 102), (2, 103);
INSERT INTO sys_role_menu (role_id, menu_id) VALUES
	(2, 1), (2, 2), (2, 7), -- an auditor only reads
	(3, 1), (3, 2), (3, 3), (3, 6),
	(4, 1), (4, 2), (4, 3), (4, 4), (4, 5), (4, 6),
	(5, 1), (5, 2), (5, 3);
