version: "2"
sql:
  - engine: postgresql
    schema: schema.sql
    queries: postgres.sql
    gen:
      go: { package: postgres, out: postgres }
  - engine: mysql
    schema: schema.sql
    queries: mysql.sql
    gen:
      go: { package: mysql, out: mysql }
  - engine: sqlite
    schema: schema.sql
    queries: sqlite.sql
    gen:
      go: { package: sqlite, out: sqlite }
