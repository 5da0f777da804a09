CREATE TABLE `shedlock` (
  `name` varchar(64) NOT NULL,
  `lock_until` timestamp(3) NOT NULL DEFAULT current_timestamp(3),
  `locked_at` timestamp(3) NOT NULL DEFAULT current_timestamp(3),
  `locked_by` varchar(255) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `shedlock` VALUES ('mail','2027-01-04 04:11:05.290','2027-01-03 04:11:05.286','vm:weft1:49d29439a734b422052e59c5acfc538d');
INSERT INTO `shedlock` VALUES ('shop:github.co~ation/released.Chores.Poll#3E4AXFMU7YFU3TNP3XHYU7','2027-01-03 04:11:05.234','2027-01-03 04:11:05.226','vm:weft1:93ad784e61570f1a091329f8427f0fe5');
INSERT INTO `shedlock` VALUES ('shop:github.co~ion/released.Chores.Report#33QH6AAOOKVGJZVF7JQYB4','2027-01-03 04:11:05.234','2027-01-03 04:11:05.226','vm:weft1:b527de4f15aa56efd381f90e39c5fe59');
INSERT INTO `shedlock` VALUES ('shop:github.co~on/released.Chores.Rebuild#BJJ6V62NIGSV5XP6JFQ4ZG','2027-01-04 04:11:05.256','2027-01-03 04:11:05.255','vm:weft1:818259611fb6f63c7309c3da732475c8');
INSERT INTO `shedlock` VALUES ('shop:github.co~tion/released.Chores.Purge#5ZNGRTNWFDL7QDSSU5YSZI','2027-01-03 04:11:05.220','2027-01-03 04:11:05.219','vm:weft1:52f76655f71601726520e56157d7f548');
INSERT INTO `shedlock` VALUES ('订单-1','2027-01-04 04:11:05.256','2027-01-03 04:11:05.255','vm:weft1:769414279fac91cd69070940e9c669f7');
INSERT INTO `shedlock` VALUES ('订单-2','2027-01-03 04:11:05.273','2027-01-03 04:11:05.270','vm:weft1:552c20e578b4206b3fcd9669364f22ab');
CREATE TABLE `sys_logininfor` (
  `user_name` varchar(50) DEFAULT NULL,
  `ipaddr` varchar(128) DEFAULT NULL,
  `login_location` varchar(255) DEFAULT NULL,
  `browser` varchar(50) DEFAULT NULL,
  `os` varchar(50) DEFAULT NULL,
  `status` char(1) DEFAULT NULL,
  `msg` varchar(255) DEFAULT NULL,
  `login_time` timestamp NULL DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `sys_logininfor` VALUES ('李四','2001:db8::1','广东 深圳','','','1','密码错误','2027-01-03 12:11:02');
INSERT INTO `sys_logininfor` VALUES ('若依','192.0.2.1','广东 深圳','curl 8','','0','退出成功','2027-01-03 12:11:02');
CREATE TABLE `sys_oper_log` (
  `title` varchar(50) DEFAULT NULL,
  `business_type` int(11) DEFAULT NULL,
  `method` varchar(200) DEFAULT NULL,
  `request_method` varchar(10) DEFAULT NULL,
  `operator_type` int(11) DEFAULT NULL,
  `oper_name` varchar(50) DEFAULT NULL,
  `dept_name` varchar(50) DEFAULT NULL,
  `oper_url` varchar(255) DEFAULT NULL,
  `oper_ip` varchar(128) DEFAULT NULL,
  `oper_location` varchar(255) DEFAULT NULL,
  `oper_param` varchar(2000) DEFAULT NULL,
  `json_result` varchar(2000) DEFAULT NULL,
  `status` int(11) DEFAULT NULL,
  `error_msg` varchar(2000) DEFAULT NULL,
  `oper_time` timestamp NULL DEFAULT NULL,
  `cost_time` bigint(20) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `sys_oper_log` VALUES ('Purge',9,'','',1,'','','','','','','',0,'','2027-01-03 12:11:02',0);
INSERT INTO `sys_oper_log` VALUES ('用户管理',2,'users.Users.Rename()','PUT',1,'若依','研发部','/用户/7?a=1&token=***','192.0.2.1','广东 深圳','{\"name\":\"张三 😀 \\\"𠮷\\\"\",\"password\":\"***\"}','{\"name\":\"张三 😀 \\\"𠮷\\\"\",\"password\":\"***\"}',0,'','2027-01-03 12:11:02',0);
INSERT INTO `sys_oper_log` VALUES ('角色管理',4,'','',2,'O\'Bo','','','2001:db8::1','广东 深圳','[1,2]','',1,'没有权限','2027-01-03 12:11:02',0);
CREATE TABLE `weft_audit` (
  `app` varchar(128) NOT NULL,
  `id` binary(16) NOT NULL,
  `occurred_at` datetime(6) NOT NULL,
  `duration_ns` bigint(20) NOT NULL,
  `kind` smallint(6) NOT NULL,
  `action` smallint(6) NOT NULL,
  `operator` smallint(6) NOT NULL,
  `status` smallint(6) NOT NULL,
  `address` text NOT NULL,
  `title` varchar(512) NOT NULL,
  `method` text NOT NULL,
  `user_id` varchar(512) NOT NULL,
  `user_name` varchar(512) NOT NULL,
  `department` text NOT NULL,
  `tenant` varchar(512) NOT NULL,
  `http_method` text NOT NULL,
  `path` text NOT NULL,
  `location` text NOT NULL,
  `user_agent` text NOT NULL,
  `request_id` text NOT NULL,
  `args` text NOT NULL,
  `result` text NOT NULL,
  `error` text NOT NULL,
  PRIMARY KEY (`app`,`id`),
  KEY `weft_audit_user_id` (`user_id`,`app`,`id`),
  KEY `weft_audit_user_name` (`user_name`,`app`,`id`),
  KEY `weft_audit_tenant` (`tenant`,`app`,`id`),
  KEY `weft_audit_title` (`title`,`app`,`id`),
  KEY `weft_audit_status` (`status`,`action`,`kind`,`app`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `weft_audit` VALUES ('shop',0x01A2D9BE63A37DA9BD3AB6A999990281,'2027-01-03 04:11:02.947854',58840,0,2,1,0,'192.0.2.1','用户管理','users.Users.Rename','7','若依','研发部','甲公司','PUT','/用户/7?a=1&token=***','广东 深圳','curl/8','r-1','{\"name\":\"张三 😀 \\\"𠮷\\\"\",\"password\":\"***\"}','{\"name\":\"张三 😀 \\\"𠮷\\\"\",\"password\":\"***\"}','');
INSERT INTO `weft_audit` VALUES ('shop',0x01A2D9BE63A37EF5B1D4E79BFFFEC3EF,'2027-01-03 04:11:02.947935',3216,0,4,2,1,'2001:db8::1','角色管理','','8','O\'Bo','','acme','','','广东 深圳','','','[1,2]','','没有权限');
INSERT INTO `weft_audit` VALUES ('shop',0x01A2D9BE63A37F339753F63B2B29BEB0,'2027-01-03 04:11:02.947950',1893,1,0,0,1,'2001:db8::1','login','','','李四','','acme','','','广东 深圳','','','','','密码错误');
INSERT INTO `weft_audit` VALUES ('shop',0x01A2D9BE63A471B2B3CC95496CAACB70,'2027-01-03 04:11:02.948106',130,2,0,0,0,'192.0.2.1','logout','','7','若依','研发部','甲公司','PUT','/用户/7','广东 深圳','curl/8','r-1','','','');
INSERT INTO `weft_audit` VALUES ('shop',0x01A2D9BE63A471DBA4D5614F9B5F967B,'2027-01-03 04:11:02.948116',120,0,9,1,0,'','Purge','','','','','','','','','','','','','');
CREATE TABLE `weft_mark` (
  `name` varchar(64) NOT NULL,
  `mark` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `weft_mark` VALUES ('shop/job1:gith~ion/released.Chores.Report#DSQLPRLL5NIUQBT6I7UOPI',1798949465184980);
INSERT INTO `weft_mark` VALUES ('shop/job1:poll#LYJL2UPPIINXJ2S24GJIB5',-1798949465245620);
INSERT INTO `weft_mark` VALUES ('shop/job1:清理#5XF5SDSFJNQVJQB3MRWAZ4',1798949465185893);
INSERT INTO `weft_mark` VALUES ('shop/timing1:0,86400000000000,0:清理#HLMNTZ2LK7TPHOPUAD7Q5E',1799035865225148);
INSERT INTO `weft_mark` VALUES ('shop/timing1:50000000,0,0:poll#BUZU3GZE7BA6UB7ODGNXA6',1798949468033699);
INSERT INTO `weft_mark` VALUES ('shop/timing1:8~ion/released.Chores.Report#BL743BZHPU4IINI7CMLCZK',1799035865183992);
CREATE TABLE `weft_ruoyi_receipt` (
  `id` binary(16) NOT NULL,
  `landed_unix` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `weft_ruoyi_receipt` VALUES (0x01A2D9BE63A37DA9BD3AB6A999990281,1798949462);
INSERT INTO `weft_ruoyi_receipt` VALUES (0x01A2D9BE63A37EF5B1D4E79BFFFEC3EF,1798949462);
INSERT INTO `weft_ruoyi_receipt` VALUES (0x01A2D9BE63A37F339753F63B2B29BEB0,1798949462);
INSERT INTO `weft_ruoyi_receipt` VALUES (0x01A2D9BE63A471B2B3CC95496CAACB70,1798949462);
INSERT INTO `weft_ruoyi_receipt` VALUES (0x01A2D9BE63A471DBA4D5614F9B5F967B,1798949462);
CREATE TABLE `weft_schema` (
  `component` varchar(64) NOT NULL,
  `version` int(11) NOT NULL,
  PRIMARY KEY (`component`,`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `weft_schema` VALUES ('audit',1);
INSERT INTO `weft_schema` VALUES ('mark',1);
INSERT INTO `weft_schema` VALUES ('ruoyi',1);
