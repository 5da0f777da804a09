CREATE TABLE orders (id bigint PRIMARY KEY, dept_id bigint, user_id bigint, title varchar(30));
