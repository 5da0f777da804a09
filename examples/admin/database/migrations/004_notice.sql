CREATE TABLE notice (
	id      INTEGER PRIMARY KEY,
	author  TEXT NOT NULL,
	title   TEXT NOT NULL,
	content TEXT NOT NULL
) STRICT;

INSERT INTO sys_menu (menu_id, perms) VALUES (4, 'system:notice:add');
INSERT INTO sys_role_menu (role_id, menu_id) VALUES (3, 4), (4, 4); -- leads and managers
